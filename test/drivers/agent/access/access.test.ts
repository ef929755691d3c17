import { expect, test } from 'vitest';
import { GRACE_SECONDS } from '../../../../src/drivers/agent/access/lease-end.ts';
import { at } from '../../../support/app.ts';
import { openTestDriver } from '../../../support/driver.ts';
import { publicKey } from '../../../support/ssh-keys.ts';
import { openGatedHost, UIDS } from './fake-host.ts';

const HOUR = 3600;
const ADA = [publicKey('ada')];
const SLICE = { reservations: [{ resources: { cpu: 1 } }] };

test('a holder’s keys are there only during the lease, and follow their user', async () => {
  const { ada, book, after, keys, statusOf } = await openGatedHost();
  const id = await book(ada, { start: at(1) });
  expect(await keys()).toEqual([]);
  await after(HOUR);
  expect([await statusOf(id), await keys()]).toEqual(['active', ADA]);
  await ada.users.update('ada', { sshKeys: [publicKey('new')] });
  await after(0);
  expect(await keys()).toEqual([publicKey('new')]);
  await after(HOUR);
  expect([await statusOf(id), await keys()]).toEqual(['ended', []]);
});

test('a copy’s assignee is let in, in place of whoever booked it', async () => {
  const { admin, book, keys } = await openGatedHost();
  await book(admin, { project: 'lab', reservations: [{ assignTo: ['bo'] }] });
  expect(await keys()).toEqual([publicKey('bo')]);
});

test('the next holder waits until a process that ignores SIGTERM is gone', async () => {
  const { ada, bo, host, book, after, keys, statusOf } = await openGatedHost();
  await book(ada);
  const next = await book(bo, { start: at(1) });
  host.start('ada');
  host.start('ada', true);
  await after(HOUR);
  expect([host.running.length, await keys(), await statusOf(next)]).toEqual([1, [], 'starting']);
  await after(GRACE_SECONDS);
  expect([host.running.length, await keys(), await statusOf(next)]).toEqual([0, [publicKey('bo')], 'active']);
});

test.each([
  ['overlaps', { ...SLICE, duration: '2h' }],
  ['starts as it ends', { ...SLICE, start: at(1) }],
  ['waits for its capacity', { reservations: [{ resources: { cpu: 8 } }], start: at(1) }],
])('work goes on, unwarned, into a second lease that %s', async (_, second) => {
  const { ada, host, book, after, keys } = await openGatedHost();
  await book(ada, SLICE);
  await book(ada, second);
  host.start('ada');
  await after(HOUR - 30);
  await after(30);
  expect([host.running.length, host.told, await keys()]).toEqual([1, [], ADA]);
  await after(HOUR);
  expect(host.running).toEqual([]);
});

test.each([
  ['its user was deleted', ({ admin }) => admin.users.delete('ada')],
  ['its login was changed', ({ admin }) => admin.users.update('ada', { login: 'bo' })],
])('processes are ended after a lease though %s and the agent restarted', async (_, change) => {
  const site = await openGatedHost();
  await site.book(site.ada);
  site.host.start('ada');
  await change(site);
  await site.restart();
  await site.after(HOUR);
  expect(site.host.running).toEqual([]);
});

test('an account that no lease let in is named and left alone, even when it cancels a booking', async () => {
  const { ada, bo, host, driver, book, after } = await openGatedHost();
  host.start('bo');
  await book(ada);
  await bo.leases.delete(await book(bo, { start: at(2) }));
  await after(HOUR);
  expect(host.running).toHaveLength(1);
  expect(driver.lines.filter((line) => line.includes(`processes of uid ${UIDS.bo}`))).toHaveLength(1);
});

test.each([
  ['root', 'the account root is exempt'],
  ['stranger', 'there is no account stranger here'],
  [null, 'the user ada has no login'],
])('a lease whose login is %s is confirmed, lets nobody in and ends nothing', async (login, reason) => {
  const { admin, ada, host, driver, book, after, keys, statusOf } = await openGatedHost();
  await admin.users.update('ada', { login });
  host.start('root');
  const id = await book(ada);
  expect([await statusOf(id), await keys()]).toEqual(['active', []]);
  await after(HOUR);
  expect([await statusOf(id), host.running.length]).toEqual(['ended', 1]);
  expect(driver.lines.filter((line) => line.endsWith(reason))).toHaveLength(1);
});

test('an account that becomes exempt during its lease loses the keys and keeps its processes', async () => {
  const { ada, host, book, after, keys } = await openGatedHost();
  await book(ada);
  host.start('ada');
  host.exempt.push(UIDS.ada);
  await after(0);
  expect(await keys()).toEqual([]);
  await after(HOUR);
  expect(host.running).toHaveLength(1);
});

test('observing, it confirms grants and says what it would end', async () => {
  const { ada, host, driver, book, after, statusOf } = await openGatedHost({ isEnforcing: false });
  const id = await book(ada);
  host.start('ada');
  await after(HOUR);
  expect([await statusOf(id), host.running.length]).toEqual(['ended', 1]);
  expect(driver.lines).toContain(`Lease ${id} is over; --enforce would end the processes of ada`);
});

test('restarted without the server, it leaves keys and work past the end until it can ask', async () => {
  const { ada, host, driver, book, after, keys, restart } = await openGatedHost();
  await book(ada);
  host.start('ada');
  driver.link.isCut = true;
  await restart();
  await after(HOUR + 60);
  expect([host.running.length, await keys()]).toEqual([1, ADA]);
  driver.link.isCut = false;
  await after(0);
  expect([host.running.length, await keys()]).toEqual([0, []]);
});

test('a dry run says what it would do, and does none of it', async () => {
  const site = await openGatedHost();
  await site.book(site.ada);
  site.host.start('ada');
  await site.advance(HOUR);
  const dry = await openTestDriver(site, site.backend, { isDryRun: true });
  await dry.round();
  expect(dry.lines).toContain('would send SIGTERM to the processes of ada (1), whose lease is over');
  expect([site.host.running.length, await site.keys()]).toEqual([1, ADA]);
});
