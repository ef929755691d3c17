import { expect, test } from 'vitest';
import { GRACE_SECONDS } from '../../../../src/drivers/agent/access/lease-end.ts';
import { at } from '../../../support/app.ts';
import { publicKey } from '../../../support/ssh-keys.ts';
import { openGatedHost } from './fake-host.ts';

const HOUR = 3600;
const SHELL = { shell: true, resources: { gpu: 1 } };
const SLICE = { reservations: [{ resources: { cpu: 1 } }] };

test('a shell lets its user in, is warned, and is gone before the next lease is active', async () => {
  const { ada, bo, host, clock, book, after, admitted, statusOf } = await openGatedHost();
  const lease = await book(bo, { start: at(1) });
  const { id, ready, expectedUntil } = await ada.jobs.create(SHELL);
  await after(0);
  expect([ready, (await ada.jobs.get(id)).ready, await admitted()]).toEqual([false, true, ['ada']]);
  host.start('ada', true);
  await after(Date.parse(expectedUntil!) / 1000 - clock.now - 180);
  for (let step = 0; step < 9; step++) await after(10);
  expect(host.told).toEqual([expect.stringMatching(/your shell on h1 ends in .* needed back/)]);
  expect([host.running.length, await admitted()]).toEqual([1, ['ada']]);
  await after(Date.parse((await ada.jobs.get(id)).deadline!) / 1000 - clock.now);
  expect([host.running.length, await admitted()]).toEqual([1, []]);
  expect(await statusOf(lease)).not.toBe('active');
  await after(GRACE_SECONDS);
  await after(Math.max(0, Date.parse(at(1)) / 1000 - clock.now));
  expect(await statusOf(lease)).toBe('active');
  expect([host.running, await admitted(), (await ada.jobs.get(id)).status]).toEqual([
    [],
    ['bo'],
    'preempted',
  ]);
});

test('a shell with a duration is warned of its end, and does not hide the end of a lease', async () => {
  const { ada, host, book, after } = await openGatedHost();
  await book(ada, SLICE);
  await ada.jobs.create({ ...SHELL, duration: '2h' });
  await after(0);
  await after(HOUR - 60);
  await after(60);
  await after(HOUR - 60);
  expect(host.told.map((text) => /your (\w+) .* ends in 1 minute/.exec(text)?.[1])).toEqual([
    'lease',
    'shell',
  ]);
});

test('a shell fails where its account cannot log in, and takes no command', async () => {
  const { admin, ada, after } = await openGatedHost();
  await expect(ada.jobs.create({ ...SHELL, command: 'x' })).rejects.toThrow(/command: a shell runs only/);
  await admin.users.update('ada', { login: 'root' });
  const { id } = await ada.jobs.create(SHELL);
  await after(0);
  expect(await ada.jobs.get(id)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('the account root is exempt'),
  });
});

test('after its work is ended, an account can log in for the fetch time, which delays no lease', async () => {
  const site = await openGatedHost({ fetchSeconds: 600 });
  const { ada, bo, host, book, after, admitted, statusOf } = site;
  await book(ada);
  const next = await book(bo, { start: at(1) });
  host.start('ada', true);
  await after(HOUR);
  expect(await admitted()).toEqual([]);
  await after(GRACE_SECONDS);
  expect([host.running, await admitted(), await statusOf(next)]).toEqual([[], ['bo', 'ada'], 'active']);
  host.start('ada');
  await site.restart();
  await after(599 - GRACE_SECONDS);
  expect([host.running.length, await admitted()]).toEqual([1, ['bo', 'ada']]);
  await after(1);
  expect([host.running, await admitted()]).toEqual([[], ['bo']]);
});

test('the end of the fetch time spares the work of a new lease', async () => {
  const { ada, host, book, after, admitted } = await openGatedHost({ fetchSeconds: 600 });
  await ada.leases.delete(await book(ada));
  await after(60);
  await book(ada);
  host.start('ada');
  await after(600);
  expect([host.running.length, await admitted()]).toEqual([1, ['ada']]);
});

test('a booking that never started, and a disabled holder, get no fetch time', async () => {
  const { admin, ada, bo, book, after, admitted } = await openGatedHost({ fetchSeconds: 600 });
  await bo.leases.delete(await book(bo, { start: at(2) }));
  await book(ada);
  await admin.users.update('ada', { disabled: true });
  await after(0);
  expect(await admitted()).toEqual([]);
  await after(HOUR);
  expect(await admitted()).toEqual([]);
});

test.each([
  ['disabled', ({ users }) => users.update('ada', { disabled: true })],
  ['removed', ({ users }) => users.delete('ada')],
  ['given another login', ({ users }) => users.update('ada', { login: 'other' })],
])('the fetch time ends when its user is %s, also after a restart', async (_, change) => {
  const { admin, ada, host, book, after, admitted, restart } = await openGatedHost({ fetchSeconds: HOUR });
  await ada.leases.delete(await book(ada));
  await after(0);
  host.start('ada');
  await restart();
  await after(900);
  expect([host.running.length, await admitted()]).toEqual([1, ['ada']]);
  await change(admin);
  await after(10);
  expect([host.running, await admitted()]).toEqual([[], []]);
});

test('the fetch time follows its user’s keys, and keeps them while the server is away', async () => {
  const { ada, driver, book, after, keysOf } = await openGatedHost({ fetchSeconds: 600 });
  await ada.leases.delete(await book(ada));
  await after(0);
  await ada.users.update('ada', { sshKeys: [publicKey('new')] });
  driver.link.isCut = true;
  await after(10);
  expect(await keysOf('ada')).toEqual([publicKey('ada')]);
  driver.link.isCut = false;
  await after(10);
  expect(await keysOf('ada')).toEqual([publicKey('new')]);
});
