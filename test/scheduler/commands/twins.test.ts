import { expect, test } from 'vitest';
import { SITE_ADMIN } from '../../../src/scheduler/access/callers.ts';
import { admitExternalIdentity } from '../../../src/scheduler/commands/people/external-identities.ts';
import { createInvite } from '../../../src/scheduler/commands/people/invites.ts';
import { deleteProject, putProject } from '../../../src/scheduler/commands/people/projects.ts';
import { deleteUser, putUser } from '../../../src/scheduler/commands/people/users.ts';
import {
  deleteProvider,
  putProvider,
  putProviders,
} from '../../../src/scheduler/commands/providers/commands.ts';
import { Site } from '../../support/site.ts';

const provider = (name) => ({ name, resources: { cpu: 1000 } });

test.each([
  ['providers', (draft, caller, name) => putProvider(draft, caller, provider(name)), deleteProvider],
  ['projects', putProject, deleteProject],
  ['users', (draft, caller, name) => putUser(draft, caller, name, {}), deleteUser],
])('new %s may not differ only in case, but stored twins stay usable', (kind, put, remove) => {
  const site = new Site([]);
  const { record } = site.call(put, SITE_ADMIN, 'Lab');
  for (const name of ['lab', 'LAB'])
    expect(() => site.call(put, SITE_ADMIN, name)).toThrow(`${name} differs only in letter case from Lab`);
  // An earlier version could store this.
  site.call((draft) => draft.put(kind, { ...record, name: 'LAB' }), SITE_ADMIN);
  expect(site.call(put, SITE_ADMIN, 'LAB').created).toBe(false);
  site.call(remove, SITE_ADMIN, 'Lab');
  expect(() => site.call(put, SITE_ADMIN, 'lab')).toThrow('from LAB');
  site.call(remove, SITE_ADMIN, 'LAB');
  expect(site.call(put, SITE_ADMIN, 'lab').created).toBe(true);
});

test('no other way makes a twin', () => {
  const site = new Site([]);
  site.call(putUser, SITE_ADMIN, 'ada', {});
  site.call(putProject, SITE_ADMIN, 'vision');
  expect(() => site.call(putProviders, SITE_ADMIN, [provider('N1'), provider('n1')])).toThrow('letter case');
  expect(site.call(putProvider, SITE_ADMIN, provider('n1')).created).toBe(true);
  expect(() => site.call(putProject, SITE_ADMIN, 'Admin')).toThrow('letter case');
  expect(() => site.call(createInvite, SITE_ADMIN, '', { user: 'Ada', hash: 'h' })).toThrow('letter case');
  const identity = { issuer: 'i', subject: 's', admin: false, issuedAt: 0, trustedUntil: 1, email: null };
  const admit = (draft) =>
    admitExternalIdentity(draft, { ...identity, name: 'ADA', projects: { Vision: 'lead' } });
  expect(site.call(admit, SITE_ADMIN).name).toBe('ADA-2');
  expect(site.state.records.projects.has('Vision')).toBe(false);
});
