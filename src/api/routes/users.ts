import type { Caller, User } from '../../model/people.ts';
import { accountName } from '../../model/wire/names.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { userPatch, userReply, userRequest, userSchema } from '../../model/wire/people.ts';
import { notFound } from '../../scheduler/access/rights.ts';
import { deleteUser, patchUser, putUser } from '../../scheduler/commands/people/users.ts';
import { memoryPage, nameOf } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { upsert, write } from '../http/write.ts';

const onUser = { target: 'users', reply: userSchema, present: userReply } as const;

function canSeeUser(caller: Caller, user: User): boolean {
  return caller.admin || caller.user === user.name;
}

export const userRoutes: RouteGroup = {
  name: 'Users',
  description: 'People, and their roles in projects. You see yourself; administrators see and manage all.',
  routes: [
    read({
      id: 'listUsers',
      at: 'GET /users',
      summary: 'List users',
      query: pageQuery,
      reply: pageSchema(userSchema),
      look({ view, caller, query }) {
        const items = [...view.state.records.users.values()].filter((user) => canSeeUser(caller, user));
        return memoryPage(view, query, { name: 'users', items, keyOf: nameOf, reply: userReply });
      },
    }),
    read({
      id: 'getUser',
      at: 'GET /users/{name}',
      summary: 'Read a user',
      reply: userSchema,
      look({ view, caller, key }) {
        const user = view.state.records.users.get(key);
        if (!user || !canSeeUser(caller, user)) throw notFound('user', key);
        return userReply(user);
      },
    }),
    upsert({
      ...onUser,
      id: 'putUser',
      at: 'PUT /users/{name}',
      summary: 'Add or replace a user',
      description:
        'A `reader` looks, a `member` books and changes what they made, and a `lead` changes anything in the project.',
      name: accountName,
      body: userRequest,
      example: { projects: { vision: 'member' } },
      decide: ({ draft, caller, key, body }) => putUser(draft, caller, key, body),
    }),
    write({
      ...onUser,
      id: 'updateUser',
      at: 'PATCH /users/{name}',
      summary: 'Change a user',
      description: 'People may change their own `sshKeys`, `noticeEmail` and `timeZone`.',
      body: userPatch,
      example: { projects: { vision: 'lead', speech: null } },
      decide: ({ draft, caller, key, body, ifVersion }) => patchUser(draft, caller, key, body, ifVersion),
    }),
    write({
      ...onUser,
      id: 'deleteUser',
      at: 'DELETE /users/{name}',
      summary: 'Remove a user',
      description: 'Revokes their tokens and releases what they hold.',
      decide: ({ draft, caller, key }) => deleteUser(draft, caller, key),
    }),
  ],
};
