import { expect, test } from 'vitest';
import { prune } from '../../../src/ledger/tables/pruning.ts';
import { at } from '../../support/app.ts';
import { HOUR, MINUTE, openMail, openQuietSite, train } from './support.ts';

const LINKS = { LEASEHOLD_PUBLIC_URL: 'https://gpu.example.org' };

/** The site with `lena`, who leads the project, and a lease of ada's that starts in ten hours. */
async function openLab(assignTo?: string[]) {
  const site = await openMail(LINKS);
  const [bob, lena] = [await site.person('bob'), await site.person('lena')];
  await site.admin.users.update('lena', { projects: { vision: 'lead' } });
  const lease = await site.ada.leases.create({ ...train(assignTo), start: at(10) });
  await site.mailAfter();
  return { ...site, bob, lena, lease };
}

const later = (name: string, hour = 10) => ({ ...train(), name, start: at(hour) });

test('a cancellation says who did it and why, in the zone and at the address that the holder chose', async () => {
  const { ada, lena, lease, mailAfter } = await openLab();
  await ada.users.update('ada', { noticeEmail: 'ada@example.net', timeZone: 'Asia/Tokyo' });
  await lena.leases.delete(lease.id, { reason: 'cooling failed' });
  const mail = await mailAfter();
  expect(mail).toMatchObject([
    { recipients: ['ada@example.net'], subject: 'Lease "train" was cancelled by lena' },
  ]);
  expect(mail[0]!.text).toMatch(
    /Reason: cooling failed\nIt was to run from .* 19:00 UTC\+09:00 until .* 23:00 UTC/,
  );
  expect(mail[0]!.text).toContain(`https://gpu.example.org/#/leases/${lease.id}`);
  const [notice] = (await ada.notices.list()).items;
  expect(notice).toMatchObject({ kind: 'cancelled', actor: 'lena', subject: mail[0]!.subject });
  expect(mail[0]!.text).toContain(notice!.text);
  expect(await mailAfter(HOUR)).toEqual([]);
});

test('nobody is told of what they did themselves', async () => {
  const { ada, lease, headsAfter } = await openLab();
  await ada.leases.update(lease.id, { start: at(11), end: at(12) });
  await ada.leases.delete(lease.id);
  expect(await headsAfter(MINUTE)).toEqual([]);
  expect((await ada.notices.list()).items).toEqual([]);
});

test('each thing that a lead does to a lease reaches those whom it concerns', async () => {
  const { lena, lease, headsAfter, person } = await openLab(['bob']);
  await person('eve', 'speech');
  const { id, reservations } = lease;
  const headsOf = async (patch: Parameters<typeof lena.leases.update>[1]) => {
    await lena.leases.update(id, patch);
    return (await headsAfter(MINUTE)).map((head) => head.replace(' Lease "train" was', '')).sort();
  };
  expect(await headsOf({ name: 'train', labels: { a: 'b' } })).toEqual([]);
  expect(await headsOf({ start: at(1), end: at(5) })).toEqual(['ada: moved by lena', 'bob: moved by lena']);
  expect(await headsOf({ reservations: [{ id: reservations[0]!.id, assignTo: ['eve'] }] })).toEqual([
    'ada: handed out by lena',
    'bob: taken back from you by lena',
    'eve: handed out to you by lena',
  ]);
  expect(await headsOf({ user: 'bob' })).toEqual([
    'ada: transferred to bob by lena',
    'bob: transferred to you by lena',
  ]);
  await headsAfter(HOUR);
  await headsAfter(MINUTE);
  await lena.leases.delete(id, { grace: '2h' });
  expect(await headsAfter()).toEqual(
    ['bob', 'eve'].map((name) => `${name}: Lease "train" was shortened by lena`),
  );
  await lena.leases.delete(id);
  expect(await headsAfter(MINUTE)).toEqual(
    ['bob', 'eve'].map((name) => `${name}: Lease "train" was ended by lena`),
  );
});

test('a series that is booked or cancelled for someone makes one message each time', async () => {
  const { lena, ada, mailAfter } = await openLab();
  const { id } = await lena.series.create({
    ...later('class', 20),
    repeat: 'FREQ=DAILY;COUNT=60',
    user: 'ada',
  });
  expect(await mailAfter()).toMatchObject([
    {
      subject: 'Lease "class" was booked for you by lena (and 59 more)',
      text: expect.stringContaining('10 more'),
    },
  ]);
  await lena.series.delete(id);
  expect(await mailAfter(29)).toEqual([]);
  expect(await mailAfter(1)).toMatchObject([
    { subject: 'Lease "class" was cancelled by lena (and 59 more)' },
  ]);
  const first = await ada.notices.list();
  const rest = await ada.notices.list({ cursor: first.next! });
  expect([first.items[0]!.kind, first.items.length, rest.items.length, rest.next]).toEqual([
    'cancelled',
    100,
    20,
    null,
  ]);
});

test('what happens during an outage is sent once, though its lease is over and the outbox is pruned', async () => {
  const { lena, lease, smtp, headsAfter, database, clock } = await openLab();
  smtp.faults.connect = 421;
  await lena.leases.update(lease.id, { end: at(15) });
  await headsAfter();
  await lena.leases.delete(lease.id);
  await headsAfter(48 * HOUR);
  await prune(database, clock.now);
  smtp.faults.connect = 0;
  expect(await headsAfter(HOUR)).toEqual(['ada: Lease "train" was extended by lena (and 1 more)']);
  await prune(database, clock.now);
  expect(await headsAfter(HOUR)).toEqual([]);
  expect(await database.query('select from outbox')).toEqual([]);
});

test('a job tells of its end only if asked to', async () => {
  const { ada, lena, headsAfter } = await openLab();
  const submit = (name: string, notify?: boolean) =>
    ada.jobs.create({ name, notify, resources: { cpu: 1 }, duration: '1h' });
  await submit('quiet');
  await ada.jobs.update((await submit('late')).id, { notify: true });
  await ada.jobs.delete((await submit('dropped', true)).id);
  await lena.jobs.delete((await submit('stopped', true)).id);
  expect(await headsAfter()).toEqual(['ada: Job "stopped" was cancelled by lena']);
  expect(await headsAfter(HOUR)).toEqual(['ada: Job "late" has expired']);
});

test("a project's address hears of its programs' leases, but not of what they do", async () => {
  const { admin, ada, lena, withToken, headsAfter } = await openLab();
  await expect(ada.projects.update('vision', { email: 'x@example.org' })).rejects.toMatchObject({
    status: 403,
  });
  await expect(lena.projects.update('vision', { email: null, limits: [] })).rejects.toMatchObject({
    status: 403,
  });
  await lena.projects.update('vision', { email: 'ci@example.org' });
  await admin.projects.put('vision', { limits: [] });
  const program = withToken((await admin.tokens.create({ project: 'vision', role: 'member' })).token!);
  await program.leases.delete((await program.leases.create(later('own', 20))).id);
  const { id } = await program.leases.create({ ...train(), name: 'nightly' });
  expect(await headsAfter()).toEqual(['ci: Lease "nightly" is ready']);
  await admin.leases.delete(id);
  expect(await headsAfter()).toEqual(['ci: Lease "nightly" was ended by an administrator']);
  const { items } = await program.notices.list();
  expect(items.map(({ kind }) => kind)).toEqual(['ended', 'ready']);
  expect((await ada.notices.list({ project: 'vision' })).items).toEqual(items);
});

test('the waitlist tells of an entry that is booked or lapses, and of a lease that moves up', async () => {
  const { ada, bob, lena, lease, headsAfter } = await openLab();
  await bob.waitlist.create({ ...later('lucky'), reservations: [{ count: 2 }] });
  await bob.waitlist.create(later('unlucky'));
  await bob.waitlist.create({ ...later('free', 40) });
  await lena.leases.create({ ...later('eager', 14), reservations: [{}], moveUp: '30m', notBefore: at(10) });
  expect(await headsAfter()).toEqual([]);
  await ada.leases.delete(lease.id);
  expect(await headsAfter()).toEqual([
    'bob: Request "lucky" was booked from the waitlist',
    expect.stringMatching(/^lena: Lease "eager" has moved up to .* 10:00 UTC$/),
  ]);
  expect(await headsAfter(10 * HOUR + 1)).toContain('bob: Request "unlucky" has lapsed');
});

test('a displaced lease makes one notice', async () => {
  const { admin, ada, mailAfter } = await openLab();
  await admin.leases.create({ ...later('urgent'), displace: true, reason: 'incident' });
  expect(await mailAfter()).toMatchObject([
    {
      subject: 'Lease "train" was cancelled by an administrator for an urgent booking',
      text: expect.stringMatching(/Reason: incident.*on the waitlist/s),
    },
  ]);
  expect((await ada.notices.list()).items.map(({ kind }) => kind)).toEqual(['displaced']);
});

test('those who may approve get a link to their list, and the asker gets the answer', async () => {
  const { admin, ada, lena, person, mailAfter, headsAfter } = await openLab();
  await person('root');
  await admin.users.update('root', { admin: true });
  await admin.projects.update('vision', { limits: [{ maxDuration: '1h', waivableBy: 'lead' }] });
  const asked = await ada.waitlist.create({ ...later('paper', 20), message: 'Due on Friday' });
  expect(await mailAfter()).toMatchObject([
    {
      recipients: ['lena@example.org'],
      subject: 'Request "paper" of ada in vision needs approval',
      text: expect.stringMatching(
        /Message: Due on Friday.*https:\/\/gpu.example.org\/#\/leases\/waitlist\n/s,
      ),
    },
  ]);
  await lena.waitlist.approve(asked.id);
  expect(await headsAfter(MINUTE)).toEqual(['ada: Request "paper" was booked from the waitlist']);
  await lena.waitlist.decline((await ada.waitlist.create(later('more', 30))).id, { reason: 'enough' });
  expect(await headsAfter(MINUTE)).toEqual(['ada: Request "more" was declined by lena']);
  await lena.waitlist.create(later('own', 30));
  expect(await headsAfter(MINUTE)).toEqual(['root: Request "own" of lena in vision needs approval']);
});

test('a transfer that waited for approval is told to its receiver', async () => {
  const { admin, bob, lena, lease } = await openLab();
  await admin.projects.update('vision', { limits: [{ perUser: true, concurrent: { hosts: 1 } }] });
  const entry = await lena.waitlist.create({ lease: lease.id, change: { user: 'bob' } });
  await admin.waitlist.approve(entry.id);
  expect((await bob.notices.list()).items).toMatchObject([
    { kind: 'transferred', text: expect.stringContaining('asked for on the waitlist') },
  ]);
});

test('a site with no mail lists the notices, to those who may still see them', async () => {
  const { admin, ada, person } = await openQuietSite();
  const eve = await person('eve', 'speech', null);
  await admin.leases.delete((await ada.leases.create(train(['eve', 'ada']))).id, { reason: 'one\ntwo' });
  const { items } = await eve.notices.list({ timeZone: 'Europe/Paris' });
  expect(items).toMatchObject([
    { kind: 'ended', text: expect.stringMatching(/^Reason: one two\n.*01:00 UTC\+01:00/) },
    { kind: 'ready' },
  ]);
  await expect(eve.notices.list({ project: 'vision' })).rejects.toMatchObject({ status: 404 });
  await admin.leases.delete((await ada.leases.create(later('private'))).id);
  await admin.users.update('ada', { projects: { vision: null } });
  expect((await ada.notices.list()).items.map(({ subject }) => subject)).toEqual(
    items.map(({ subject }) => subject),
  );
});

test('a person sets only where their notices go, and a PUT keeps it', async () => {
  const { admin, ada } = await openQuietSite();
  await expect(ada.users.update('ada', { email: 'bob@example.org' })).rejects.toMatchObject({ status: 403 });
  for (const patch of [{ noticeEmail: 'root,a@example.org' }, { timeZone: 'Paris' }])
    await expect(ada.users.update('ada', patch)).rejects.toMatchObject({ status: 400 });
  const own = { noticeEmail: 'ada@example.net', timeZone: 'Europe/Paris' };
  await ada.users.update('ada', own);
  expect(await admin.users.put('ada', { projects: { vision: 'member' } })).toMatchObject(own);
});
