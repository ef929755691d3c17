import { meSchema } from '../../model/wire/people.ts';
import { boundsReply, boundsSchema } from '../../model/wire/site.ts';
import { type RouteGroup, read } from '../http/route.ts';

export const siteRoutes: RouteGroup = {
  name: 'Site',
  description: 'Who you are here, and what the site allows.',
  routes: [
    read({
      id: 'getMe',
      isForDrivers: true,
      at: 'GET /me',
      summary: 'Who am I?',
      reply: meSchema,
      look: ({ caller: { actor, user, admin, projects, driver } }) => ({
        actor,
        user,
        admin,
        projects,
        driver,
      }),
    }),
    read({
      id: 'getBounds',
      isForDrivers: true,
      at: 'GET /bounds',
      summary: 'Read every maximum',
      description: 'A request that goes past one is refused with its name.',
      reply: boundsSchema,
      look: ({ view }) => boundsReply(view.policy),
    }),
  ],
};
