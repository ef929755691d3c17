import { expect, test } from 'vitest';
import { at, openTestApp } from '../../support/app.ts';

const window = { start: at(1), end: at(2) };

/** A lease of the project `course`, with a host each for two people who are not in it. */
async function course() {
  const site = await openTestApp();
  await site.hosts(3);
  const teacher = await site.person('teacher', { course: 'member' });
  const [first, second] = [await site.person('first', {}), await site.person('second', { other: 'lead' })];
  const reservations = [{ count: 2, assignTo: ['first', 'second'] }, {}];
  return { ...site, teacher, first, second, lease: await teacher.leases.create({ ...window, reservations }) };
}

test('an assignee from outside the project reads their own copy, and changes nothing', async () => {
  const { second, lease } = await course();
  const seen = await second.leases.get(lease.id);
  const [{ id, allocations }] = lease.reservations;
  expect(seen.reservations).toEqual([{ id, count: 1, assignTo: ['second'], allocations: [allocations[1]] }]);
  expect((await second.leases.list({ assignedTo: 'second' })).items).toEqual([seen]);
  expect((await second.send('DELETE', `/leases/${lease.id}`)).status).toBe(404);
});

test("nobody outside the project finds another's assignment", async () => {
  const { second, teacher, person, lease } = await course();
  const stranger = await person('stranger', {});
  expect((await stranger.send('GET', `/leases/${lease.id}`)).status).toBe(404);
  expect((await stranger.leases.list({ assignedTo: 'stranger' })).items).toEqual([]);
  expect((await second.leases.list({ assignedTo: 'first' })).items).toEqual([]);
  expect((await teacher.leases.list({ assignedTo: 'first' })).items).toEqual([lease]);
});

test("a reader's forecast does not tell whether a user exists", async () => {
  const { program } = await course();
  const reader = await program('vision', 'reader');
  const forecastFor = (user) => reader.forecast({ ...window, reservations: [{ assignTo: [user] }] });
  expect(await forecastFor('nobody')).toEqual(await forecastFor('first'));
});

test('a member learns who else is in their project, and nothing more of them', async () => {
  const { admin, person } = await openTestApp();
  const ada = await person('ada', { vision: 'member' });
  await person('bo', { vision: 'lead', speech: 'member' });
  await person('cy', { speech: 'member' });
  await admin.users.put('di', { projects: { vision: 'member' }, disabled: true });
  expect((await ada.projects.members('vision').list()).items).toEqual([
    { name: 'ada', role: 'member' },
    { name: 'bo', role: 'lead' },
  ]);
});
