import { formatInstant } from '../../model/time/instants.ts';
import {
  newTokenSchema,
  tokenQuery,
  tokenReply,
  tokenRequest,
  tokenSchema,
} from '../../model/wire/credentials.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { notFound } from '../../scheduler/access/rights.ts';
import { canSeeToken, createToken, deleteToken } from '../../scheduler/commands/people/tokens.ts';
import { memoryPage } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { write } from '../http/write.ts';
import { hashSecret, newSecret } from '../secrets.ts';

export const tokenRoutes: RouteGroup = {
  name: 'Tokens',
  description: 'People manage their own tokens; administrators manage all.',
  routes: [
    write({
      id: 'createToken',
      at: 'POST /tokens',
      summary: 'Make a token',
      description: 'Give `user` for a person, `project` and `role` for a program, or the role `admin`.',
      body: tokenRequest,
      example: { project: 'vision', role: 'member', name: 'ci', expires: '90d' },
      reply: newTokenSchema,
      statuses: [201],
      decide({ draft, caller, body }) {
        const secret = newSecret();
        return { secret, record: createToken(draft, caller, { ...body, hash: hashSecret(secret) }) };
      },
      present: ({ secret, record }) => ({ ...tokenReply(record), token: secret }),
      redact: ({ token: _, ...rest }) => rest,
    }),
    read({
      id: 'listTokens',
      at: 'GET /tokens',
      summary: 'List tokens',
      query: tokenQuery,
      reply: pageSchema(tokenSchema),
      look: ({ view, caller, query }) =>
        memoryPage(view, query, {
          name: 'tokens',
          items: [...view.state.records.tokens.values()]
            .filter((token) => canSeeToken(caller, token))
            .filter(
              ({ user, project }) => user === (query.user ?? user) && project === (query.project ?? project),
            ),
          keyOf: ({ createdAt, id }) => formatInstant(createdAt) + id,
          reply: tokenReply,
        }),
    }),
    read({
      id: 'getToken',
      at: 'GET /tokens/{id}',
      summary: 'Read a token',
      description: 'Never its secret, of which only a hash is stored.',
      reply: tokenSchema,
      look({ view, caller, key }) {
        const token = view.state.records.tokens.get(key);
        if (!token || !canSeeToken(caller, token)) throw notFound('token', key);
        return tokenReply(token);
      },
    }),
    write({
      id: 'deleteToken',
      at: 'DELETE /tokens/{id}',
      summary: 'Revoke a token',
      target: 'tokens',
      reply: tokenSchema,
      decide: ({ draft, caller, key }) => deleteToken(draft, caller, key),
      present: tokenReply,
    }),
  ],
};
