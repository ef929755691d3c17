import { expect, test } from 'vitest';
import { openCli } from '../cli/harness.ts';
import { ADMIN_TOKEN, APP_URL, at, refusalOf } from '../support/app.ts';
import { resultsOf, runReplay } from './harness.ts';

const HOUR = 3600;
const EIGHT = { resources: { gpu: 8 }, where: 'model=H100' };
const between = (start: number, end: number) => ({ start: at(start), end: at(end), reservations: [EIGHT] });

/** A site with one host of eight H100s, and two people who compete for it. */
async function openSite() {
  const site = await openCli();
  await site.hosts(1, { resources: { cpu: 64, gpu: 8, memory: '512Gi' }, labels: { model: 'H100' } });
  const [ada, bo] = [await site.person('ada', { lab: 'member' }), await site.person('bo', { lab: 'member' })];
  const terminalOf = (token: string) => ({
    env: { HOME: site.home, LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: token },
    fetch: site.fetch,
    now: () => site.clock.now,
  });
  async function pass(hours: number) {
    for (let hour = 0; hour < hours; hour++) await site.advance(HOUR);
  }
  const compare = () => resultsOf('--history 1d --add "8 H100"', {}, terminalOf(ADMIN_TOKEN));
  return { ...site, ada, bo, pass, terminalOf, compare };
}

test('a refusal is extra demand, and an early release is not known in advance', async () => {
  const { ada, bo, pass, compare } = await openSite();
  const lease = await ada.leases.create(between(0, 10));
  await refusalOf(bo.leases.create(between(5, 8)));
  await pass(2);
  await ada.leases.delete(lease.id);
  await pass(22);
  expect(await compare()).toMatchObject({
    before: { leasesBooked: 1, leasesRefused: 1, classes: { gpu: { hours: { leased: 16 } } } },
    after: { leasesBooked: 2, leasesRefused: 0 },
    hoursGained: { gpu: 24 },
  });
});

test.each(['earliest', 'a second choice'])(
  'a lease that took %s counts once, from the start that it wanted',
  async (how) => {
    const { ada, bo, pass, compare } = await openSite();
    await ada.leases.create(between(0, 10));
    if (how === 'earliest')
      await bo.leases.create({ start: 'earliest', duration: '2h', reservations: [EIGHT] });
    else await refusalOf(bo.leases.create(between(0, 2))).then(() => bo.leases.create(between(10, 12)));
    await pass(24);
    expect(await compare()).toMatchObject({
      before: { leasesBooked: 2, leasesRefused: 0, meanLeaseWaitSeconds: 5 * HOUR },
      after: { leasesBooked: 2, meanLeaseWaitSeconds: 0 },
      hoursGained: { gpu: 0 },
    });
  },
);

test('entries of the waitlist wait again, and a cancelled lease is cancelled again', async () => {
  const { ada, bo, pass, compare } = await openSite();
  const lease = await ada.leases.create(between(4, 10));
  await pass(1);
  await bo.waitlist.create(between(4, 6));
  await pass(1);
  await ada.leases.delete(lease.id);
  await ada.waitlist.create(between(5, 6));
  await pass(22);
  expect(await compare()).toMatchObject({
    before: {
      leasesBooked: 2,
      leasesFromWaitlist: 1,
      leasesRefused: 1,
      classes: { gpu: { hours: { leased: 16 } } },
    },
    after: { leasesBooked: 3, leasesRefused: 0 },
    hoursGained: { gpu: 8 },
  });
});

test('jobs run as long as they did, and one that was abandoned runs only if it starts in time', async () => {
  const { ada, bo, pass, compare } = await openSite();
  const first = await ada.jobs.create({ ...EIGHT, duration: '8h' });
  const second = await ada.jobs.create({ ...EIGHT, duration: '2h' });
  await refusalOf(bo.jobs.create({ ...EIGHT, count: 3, duration: '1h' }));
  await pass(1);
  await ada.jobs.delete(second.id);
  await pass(2);
  expect((await ada.jobs.finish(first.id)).ranFor).toBe('PT3H');
  await pass(21);
  expect(await compare()).toMatchObject({
    before: { jobsFinished: 1, jobsUnfinished: 1, classes: { gpu: { hours: { work: 24 } } } },
    after: { jobsFinished: 2, jobsSkipped: { 'too large for the site': 1 } },
    hoursGained: { gpu: 16 },
  });
});

test('a lease that is under way when the range begins counts from then, and a limit is no lack of room', async () => {
  const { admin, ada, bo, pass, compare } = await openSite();
  await ada.leases.create(between(0, 10));
  await admin.projects.put('lab', { limits: [{ maxDuration: '1h' }] });
  await refusalOf(bo.leases.create(between(12, 20)));
  await pass(30);
  expect(await compare()).toMatchObject({
    before: { classes: { gpu: { hours: { leased: 32 } } }, leasesSkipped: { 'refused by a limit': 1 } },
    hoursGained: { gpu: 0 },
  });
});

test('only an administrator sees enough to replay the site', async () => {
  const { ada, terminalOf } = await openSite();
  const { code, err } = await runReplay('--history', {}, terminalOf(ada.token));
  expect(code).not.toBe(0);
  expect(err).toContain('log in as an administrator');
});
