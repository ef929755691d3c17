import { expect, test } from 'vitest';
import { keystoneSettingsIn } from '../../../src/blazar/settings.ts';
import { openBlazar, wholeHosts } from '../../support/blazar.ts';

const [FIRST, SECOND, UNMAPPED] = ['a', 'b', 'c'].map((digit) => digit.repeat(32)) as [
  string,
  string,
  string,
];

async function withDriver() {
  const keystone = keystoneSettingsIn({
    LEASEHOLD_KEYSTONE_URL: 'http://keystone.test',
    LEASEHOLD_KEYSTONE_PROJECTS: `${FIRST}=physics,${SECOND}=physics`,
  });
  const site = await openBlazar({ keystone });
  await site.hosts(4, { driver: 'lab' });
  const { token } = await site.admin.tokens.create({ role: 'driver', driver: 'lab' });
  return { ...site, calls: site.withToken(token!).grants('lab') };
}

test('a grant names the Keystone projects whose tokens act in its project, and no others', async () => {
  const { admin, book, calls } = await withDriver();
  for (const project_id of ['physics', UNMAPPED, FIRST, 'local']) {
    await admin.projects.put(project_id, {});
    await book(wholeHosts(), { project_id });
  }
  const { grants } = await calls.changes({});
  expect(Object.fromEntries(grants.map((grant) => [grant.project, grant.keystoneProjects]))).toEqual({
    physics: [FIRST, SECOND],
    [UNMAPPED]: [UNMAPPED],
    [FIRST]: undefined,
    local: undefined,
  });
  for (const grant of grants) expect(await calls.get(grant.id)).toEqual(grant);
});

test('a grant names its reservation, and a driver hears when only its before_end changes', async () => {
  const { book, call, calls } = await withDriver();
  const lease = await book(wholeHosts({ before_end: 'snapshot' }));
  const { id } = lease.reservations[0];
  const { grants, cursor } = await calls.changes({});
  expect(grants).toMatchObject([{ reservation: id, beforeEnd: 'snapshot' }]);

  await call('PUT', `/leases/${lease.id}`, { reservations: [{ id, before_end: 'default' }] });
  const later = await calls.changes({ cursor });
  expect(later.grants.map(({ reservation, beforeEnd }) => [reservation, beforeEnd])).toEqual([
    [id, undefined],
  ]);
});

test.each([
  ['ends on time', true, ({ advance }) => advance(3540)],
  ['is deleted', true, ({ admin }, id) => admin.leases.delete(id)],
  ['is long over', undefined, ({ admin, advance }, id) => admin.leases.delete(id).then(() => advance(900))],
  ['moves to another driver', undefined, ({ admin }) => admin.providers.update('first', { status: 'down' })],
])('a grant whose lease %s has leaseEnded: %s', async (_, leaseEnded, change) => {
  const site = await withDriver();
  const { admin, calls, advance } = site;
  await admin.projects.put('physics', {});
  await admin.providers.put('first', { driver: 'lab', resources: { cpu: 1 } });
  const reservations = [{ where: 'name in (first,spare)' }];
  const { id } = await admin.leases.create({
    project: 'physics',
    start: 'now',
    duration: '1h',
    reservations,
  });
  await admin.providers.put('spare', { driver: 'other', resources: { cpu: 1 } });
  const [grant] = (await calls.list()).items;
  expect((await calls.report(grant.id, { state: 'present' })).leaseEnded).toBeUndefined();
  await advance(60);
  await change(site, id);
  const released = await calls.get(grant.id);
  expect([released.want, released.leaseEnded]).toEqual(['absent', leaseEnded]);
});
