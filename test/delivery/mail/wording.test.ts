import { describe, expect, test } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { openTestDriver } from '../../support/driver.ts';
import { HOUR, MINUTE, openMail, train } from './support.ts';

test('a holder is told that a lease is ready: until when, where, and at which link', async () => {
  const { ada, mailAfter } = await openMail({
    LEASEHOLD_PUBLIC_URL: 'https://gpus.example.org/',
    LEASEHOLD_MAIL_TIME_ZONE: 'Europe/Paris',
  });
  const reservations = [{ where: 'name=h1' }, { where: 'name=h2', resources: { cpu: 2, memory: '4Gi' } }];
  const { id } = await ada.leases.create({ name: 'train', start: at(1), end: at(5), reservations });
  expect(await mailAfter(HOUR - 1)).toEqual([]);
  const [mail, ...others] = await mailAfter(1);
  expect(others).toEqual([]);
  expect(mail).toMatchObject({
    recipients: ['ada@example.org'],
    sender: 'leasehold@gpus.example.org',
    html: false,
  });
  expect(mail!.headers.get('auto-submitted')).toBe('auto-generated');
  expect(mail!.subject).toBe('Lease "train" is ready');
  expect(mail!.text!.split('\n')).toEqual([
    'Lease "train" is ready.',
    'It lasts until Mon 1 Mar 2027, 06:00 UTC+01:00.',
    '',
    'It holds:',
    '  h1: whole host',
    '  h2: 2 cpu, 4Gi memory',
    '',
    'If you finish early, release it for others:',
    `  leasehold leases release ${id}`,
    '',
    `https://gpus.example.org/#/leases/${id}`,
    '',
    '-- ',
    'Leasehold sent this because you hold this lease of the project vision.',
    '',
  ]);
});

describe('the warning of an end', () => {
  async function warning(prepare: (site: Awaited<ReturnType<typeof openMail>>) => Promise<unknown>) {
    const site = await openMail();
    const { id } = await site.ada.leases.create(train());
    await prepare(site);
    await site.mailAfter();
    expect(await site.mailAfter(3 * HOUR - 1)).toEqual([]);
    const [mail] = await site.mailAfter(1);
    expect(mail!.subject).toBe('Lease "train" ends at Mon 1 Mar 2027, 04:00 UTC');
    return { text: mail!.text!, extend: (hours: number) => site.ada.leases.update(id, { end: at(hours) }) };
  }

  test('gives the latest end that fits, and not who comes next', async () => {
    const { text, extend } = await warning(async ({ person }) =>
      (await person('rival', 'speech')).leases.create({ name: 'secret', ...oneHost(7, 8) }),
    );
    expect(text).toContain('the latest end that it could have is Mon 1 Mar 2027, 07:00 UTC.');
    expect(text).not.toMatch(/rival|speech|secret|http/);
    await expect(extend(7 + 1 / 60)).rejects.toMatchObject({ code: 'no-capacity' });
    expect((await extend(7)).end).toBe(at(7));
  });

  test('heeds the project’s limits', async () => {
    const { text } = await warning(({ admin }) =>
      admin.projects.put('vision', { limits: [{ maxDuration: '6h' }] }),
    );
    expect(text).toContain('the latest end that it could have is Mon 1 Mar 2027, 06:00 UTC.');
  });

  test('says so when there is no later end', async () => {
    const { text } = await warning(({ admin }) => admin.leases.create(oneHost(4, 5)));
    expect(text).toContain('it cannot be extended');
    expect(text).not.toContain('leases extend');
  });

  test('names no date when nothing is in the way', async () => {
    const { text } = await warning(async () => {});
    expect(text).toMatch(/nothing stands in the way of an extension.*leases extend/s);
  });
});

test('an idle lease is warned of its release, and then of nothing more', async () => {
  const { ada, mailAfter } = await openMail();
  await ada.leases.create({ ...train(), releaseIfIdle: '1h' });
  expect((await mailAfter())[0]!.text).toContain('It is released if it is idle for 1h.');
  expect(await mailAfter(30 * MINUTE)).toMatchObject([
    {
      subject: 'Lease "train" is idle, and will be released at Mon 1 Mar 2027, 01:00 UTC',
      text: expect.stringContaining('Nothing has used it since Mon 1 Mar 2027, 00:00 UTC.'),
    },
  ]);
  expect(await mailAfter(4 * HOUR)).toEqual([]);
});

test('a lease that is degraded before its start names what is broken', async () => {
  const { ada, mailAfter, setStatus } = await openMail();
  const { id } = await ada.leases.create({ ...train(), start: at(2) });
  await setStatus('h2', 'down');
  const [mail] = await mailAfter();
  expect(mail!.subject).toBe('Lease "train" is degraded');
  expect(mail!.text).toContain('The lease still starts at Mon 1 Mar 2027, 02:00 UTC.');
  expect(mail!.text).toContain('It holds:\n  h2: whole host; BROKEN\n');
  expect(mail!.text).toContain(`leasehold leases replace ${id} h2`);
});

test('a lease on a host that is in its grace is told why, and until when', async () => {
  const site = await openMail();
  const { ada, admin, mailAfter } = site;
  const { id, reservations } = await ada.leases.create(train());
  const { provider } = reservations[0]!.allocations[0]!;
  await mailAfter();
  await admin.providers.update(provider, { driver: 'lab' });
  const driver = await openTestDriver(site, { inventory: async () => [], enforce: async () => {} });
  await driver.settings.client.providers.update(provider, { status: 'down' });
  const [mail] = await mailAfter();
  expect(mail!.subject).toBe('Lease "train" is at risk');
  expect(mail!.text).toMatch(/its driver reports it down\. Unless it recovers.*1 Mar 2027, 00:05/s);
  expect(mail!.text).toContain(`leasehold leases replace ${id} ${provider}`);
});

test('an assignee hears only of their own copy', async () => {
  const { ada, person, mailAfter, headsAfter, setStatus } = await openMail();
  for (const name of ['bob', 'eve']) await person(name, 'class');
  const lease = await ada.leases.create(train(['bob', 'eve', 'ada']));
  const [bobs, eves] = lease.reservations[0]!.allocations.map(({ provider }) => provider);
  const ready = await mailAfter();
  expect(ready.map(({ recipients }) => recipients.join())).toEqual([
    'ada@example.org',
    'bob@example.org',
    'eve@example.org',
  ]);
  expect(ready[1]!.text).toContain(`Your part of it:\n  ${bobs}: whole host\n\n-- `);
  expect(ready[1]!.text).not.toMatch(/eve|leasehold leases/);
  await setStatus(bobs!, 'down');
  expect(await headsAfter()).toEqual(['ada: Lease "train" is degraded', 'bob: Lease "train" is degraded']);
  await setStatus(eves!, 'down');
  expect(await headsAfter()).toEqual(['eve: Lease "train" is degraded']);
  const warning = (await mailAfter(3 * HOUR)).find(({ recipients }) => recipients[0] === 'bob@example.org');
  expect(warning!.text).toMatch(/ends at.*ada may be able to extend it/s);
});

test('nobody is mailed who has no address, is disabled, or has left the project', async () => {
  const { ada, admin, person, program, headsAfter } = await openMail();
  await person('bob', 'vision', null);
  await person('eve');
  await person('kim');
  await ada.leases.create({ ...train(['bob', 'eve']), start: at(1) });
  await (await program('vision')).leases.create({ ...train(['kim']), start: at(1) });
  await admin.users.update('eve', { disabled: true });
  await admin.users.put('ada', { projects: {}, email: 'ada@example.org' });
  expect(await headsAfter(HOUR)).toEqual([
    expect.stringContaining('kim: Lease "train" was handed out to you'),
    'kim: Lease "train" is ready',
  ]);
});

test.each([
  ['x\r\nBcc: eve@example.org\r\n\r\n.\r\nQUIT', 'x Bcc: eve@example.org . QUIT'],
  ['=?utf-8?q?a=0D=0Ab?=', '= ?utf-8?q?a=0D=0Ab?='],
  ['<b>訓練</b> "é"\u202e', '<b>訓練</b> "é" '],
])('the name %j stays text', async (name, shown) => {
  const { ada, mailAfter } = await openMail();
  await ada.leases.create({ ...train(), name });
  const mail = await mailAfter();
  expect(mail).toMatchObject([{ recipients: ['ada@example.org'], subject: `Lease "${shown}" is ready` }]);
  expect(mail[0]!.headers.has('bcc')).toBe(false);
  expect(mail[0]!.text!.split('\n')[1]).toMatch(/^It lasts until/);
});
