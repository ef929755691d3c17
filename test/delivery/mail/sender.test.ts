import { expect, test } from 'vitest';
import { HOUR, MINUTE, openMail, train } from './support.ts';

const READY = ['ada', 'bob', 'eve'].map((name) => `${name}: Lease "train" is ready`);

/** A lease that has just started, of which ada, bob and eve are to be told. */
async function openClass(bobsAddress?: string) {
  const site = await openMail();
  await site.person('bob', 'vision', bobsAddress);
  await site.person('eve');
  await site.ada.leases.create(train(['bob', 'eve']));
  const errors = () =>
    site.database.query('select user_name, last_error from outbox where last_error is not null');
  return { ...site, errors };
}

test('two processes send each message once', async () => {
  const { smtp, round, startProcess, reopen, headsAfter } = await openClass();
  const second = await startProcess(await reopen());
  await Promise.all([round(), second.round()]);
  expect([...(await headsAfter(2 * MINUTE)), ...(await second.headsAfter())]).toEqual([]);
  expect(smtp.inbox.map(({ recipients }) => recipients.join()).sort()).toEqual([
    'ada@example.org',
    'bob@example.org',
    'eve@example.org',
  ]);
  expect(new Set(smtp.inbox.map(({ messageId }) => messageId)).size).toBe(3);
});

test('what happened while no process ran is sent by the next', async () => {
  const { startProcess, reopen } = await openClass();
  expect(await (await startProcess(await reopen())).headsAfter(MINUTE)).toEqual(READY);
});

test('a message that was never acknowledged is sent again, with the same id, once its claim lapses', async () => {
  const { ada, smtp, round, sender, startProcess, reopen } = await openMail();
  await ada.leases.create(train());
  smtp.faults.isSilent = true;
  const frozen = round();
  await smtp.received(1);
  smtp.faults.isSilent = false;
  const second = await startProcess(await reopen());
  expect(await second.mailAfter(MINUTE - 1)).toEqual([]);
  expect(await second.mailAfter(1)).toMatchObject([{ messageId: smtp.inbox[0]!.messageId }]);
  await sender.close(() => frozen);
  expect(await second.mailAfter(HOUR)).toEqual([]);
});

test.each([
  ['is closing', { connect: 421 }, /421.*check that the mail server runs/],
  ['refuses the sender', { sender: 550 }, /550.*set LEASEHOLD_MAIL_FROM/],
  [
    'refuses the sender late',
    { lateRefusal: '5.7.1 <a@example.org>: Sender address rejected: Access denied' },
    /554.*set LEASEHOLD_MAIL_FROM/,
  ],
  [
    'refuses this host late',
    { lateRefusal: '5.7.1 <unknown[127.0.0.1]>: Client host rejected: Access denied' },
    /554.*let this host send/,
  ],
])('mail waits for a server that %s, and the log says so once', async (_, fault, cause) => {
  const { smtp, headsAfter, logged, errors } = await openClass();
  Object.assign(smtp.faults, fault);
  for (const seconds of [0, 0, 1, 1]) await headsAfter(seconds);
  expect(smtp.seen.connections).toBe(2);
  expect(logged('warn')).toMatchObject([{ fields: { cause: expect.stringMatching(cause) } }]);
  expect(await errors()).toHaveLength(2);
  Object.assign(smtp.faults, { connect: 0, sender: 0, lateRefusal: '' });
  expect((await headsAfter(MINUTE)).sort()).toEqual(READY);
  expect(logged('info').map(({ message }) => message)).toContain('Mail works again');
  expect(await errors()).toEqual([]);
});

test('an address that is refused is given up, and holds up nobody', async () => {
  const { smtp, headsAfter, logged, errors } = await openClass();
  smtp.faults.recipients.set('bob@example.org', 550);
  expect(await headsAfter()).toEqual([READY[0], READY[2]]);
  expect(logged('warn')).toMatchObject([{ fields: { user: 'bob', kind: 'ready' } }]);
  expect(await errors()).toEqual([{ user_name: 'bob', last_error: expect.stringContaining('550') }]);
  smtp.faults.recipients.clear();
  expect(await headsAfter(2 * HOUR)).toEqual([]);
});

test('an address that is put off is tried again alone', async () => {
  const { smtp, headsAfter } = await openClass();
  smtp.faults.recipients.set('bob@example.org', 451);
  expect(await headsAfter()).toEqual([READY[0], READY[2]]);
  expect(await headsAfter(10)).toEqual([]);
  smtp.faults.recipients.clear();
  expect(await headsAfter(19)).toEqual([]);
  expect(await headsAfter(1)).toEqual([READY[1]]);
});

test.each(['root,bob@example.org', 'x<bob@example.org>', 'bob@example.org;root'])(
  'the address %s reaches nobody',
  async (address) => {
    const { headsAfter, errors } = await openClass(address);
    expect(await headsAfter()).toEqual([READY[0], READY[2]]);
    expect(await errors()).toEqual([
      { user_name: 'bob', last_error: expect.stringContaining('not a plain address') },
    ]);
  },
);

test('a warning goes before news of starts', async () => {
  const { ada, headsAfter } = await openClass();
  await ada.leases.create({
    name: 'brief',
    start: 'now',
    duration: '2m',
    warnBefore: '1m',
    reservations: [{}],
  });
  expect((await headsAfter(MINUTE))[0]).toContain('"brief" ends at');
});

test('a refusal to relay puts off that message, and holds up no other', async () => {
  const { smtp, headsAfter, logged } = await openClass();
  smtp.faults.lateRefusal = '5.7.1 <a@example.org>: Relay access denied';
  expect(await headsAfter(0)).toEqual([]);
  expect(logged('warn').map(({ message }) => message)).toEqual(READY.map(() => 'Mail was put off'));
  smtp.faults.lateRefusal = '';
  expect((await headsAfter(MINUTE)).sort()).toEqual(READY);
});
