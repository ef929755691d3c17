import type { Caller } from '../../../src/model/people.ts';
import { deleteUser, patchUser, putUser } from '../../../src/scheduler/commands/people/users.ts';
import { admin } from '../../support/site.ts';
import { type Generator, request } from '../step.ts';
import { PEOPLE } from './cast.ts';

export function addUser({ user, projects }: Caller) {
  return request(putUser, admin, user, { projects });
}

export const peopleCommands: Generator[] = [
  { weight: 1.5, make: (random) => addUser(random.pick(PEOPLE)) },
  { weight: 0.4, make: (random) => request(patchUser, admin, random.pick(PEOPLE).user, { disabled: true }) },
  { weight: 0.1, make: (random) => request(deleteUser, admin, random.pick(PEOPLE).user) },
];
