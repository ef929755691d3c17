import { boundsReply, boundsSchema } from '../../model/wire/bounds.ts';
import { meSchema } from '../../model/wire/people.ts';
import { type RouteGroup, read } from '../http/route.ts';

export const siteRoutes: RouteGroup = {
  name: 'Site',
  description: 'Who you are here, and what the site allows.',
  routes: [
    read({
      id: 'getMe',
      at: 'GET /me',
      summary: 'Who am I?',
      reply: meSchema,
      look: ({ caller: { actor, user, admin, projects } }) => ({ actor, user, admin, projects }),
    }),
    read({
      id: 'getBounds',
      at: 'GET /bounds',
      summary: 'Read every maximum',
      description: 'A request that goes past one is refused with its name.',
      reply: boundsSchema,
      look: ({ view }) => boundsReply(view.policy),
    }),
  ],
};
