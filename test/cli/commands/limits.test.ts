import { expect, test } from 'vitest';
import { oneHost } from '../../support/app.ts';
import { openCli } from '../harness.ts';

async function limitedTo(flags) {
  const cli = await openCli();
  await cli.hosts(3);
  await cli.text('projects add red');
  await cli.text(`limits add red ${flags}`);
  return cli;
}

test('limits are added, shown with what is left, removed and cleared', async () => {
  const { text, run, json, advance } = await limitedTo('--max-duration 7d --concurrent hosts=2,disk=512Ki');
  await text('limits add red --budget cpu=100 --per 30d --per-user --exempt-within 1h');
  await text('projects add red');
  await text('book -p red --start now --for 5h');
  await advance(7200);
  expect(await text('limits')).toMatchInlineSnapshot(`
    "Limits of red (per user: for its programs)

    #  LIMIT                     TAKEN                 LEFT  APPLIES
    1  lasts at most 7d          -                        -  -
    1  2 hosts at once           1 held                   1  -
    1  512Ki disk at once        0 held               512Ki  -
    2  100 hours of cpu per 30d  16 spent, 24 booked     60  per user, unless it ends within 1h"
  `);
  expect((await run('limits remove red 3')).code).toBe(4);
  expect((await run('limits add red --budget cpu=1')).err).toContain('--per');
  expect((await json('limits remove red 1')).items).toMatchObject([{ limit: { perUser: true } }]);
  expect(await text('limits clear red')).toBe('red has no limits.');
});

test('a removal does not land on limits that changed while it asked', async () => {
  const { run, admin } = await limitedTo('--max-duration 7d');
  const ask = () => admin.projects.put('red', { limits: [{ maxAhead: '1d' }] }).then(() => 'y');
  expect((await run('limits remove red 1', { interactive: true, ask })).code).toBe(6);
  expect((await admin.projects.get('red')).limits).toHaveLength(1);
});

test('a refusal says what to run next, and an administrator can override it', async () => {
  const { text, run } = await limitedTo('--concurrent hosts=1 --max-duration 6h');
  await text('book -p red --start now --for 5h --name first');
  expect((await run('book -p red --start now --for 1h')).err).toMatchInlineSnapshot(`
    "error: This is over the concurrent limit of red: 1 hosts may be held at once; other leases hold 1 at Mon 2027-03-01 01:00 Europe/Paris, and this lease needs 1; the earliest start that fits is Mon 2027-03-01 06:00 Europe/Paris. To ask an administrator to approve it, join the waitlist with the start "earliest"

    To book it then: leasehold book --project red --start "2027-03-01 06:00" --for 1h
    To take the earliest and move up: leasehold book --project red --start earliest --for 1h --move-up 30m
    To ask for approval: leasehold book --project red --not-after "2027-03-01 06:59" --start earliest --for 1h --waitlist
    "leasehold limits" shows the limits, and what is left under them."
  `);
  expect(await text('forecast -p red --for 1h')).toMatchInlineSnapshot(`
    "It does not fit. Nothing was booked.
    This is over the concurrent limit of red: 1 hosts may be held at once; other leases hold 1 at Mon 2027-03-01 01:00 Europe/Paris, and this lease needs 1.
    "leasehold limits" shows the limits, and what is left under them.

    Start  Mon 2027-03-01 01:00 Europe/Paris (now)
    End    Mon 2027-03-01 02:00 Europe/Paris

    Reservation 1: room for 0 of 1

    RANK  CANDIDATE
       1  h2
       2  h3

    REJECTED BY  PROVIDERS  FOR EXAMPLE
    busy                 1  h1: it has no room at Mon 2027-03-01 01:00 Europe/Paris"
  `);
  expect((await run('leases extend first --by 3h')).err).toMatchInlineSnapshot(`
    "error: This is over the maxDuration limit of red: a lease may last 6h, and this one lasts 8h; it can end at Mon 2027-03-01 07:00 Europe/Paris at the latest. To ask an administrator to approve it, join the waitlist

    To end then: leasehold leases edit first --end "2027-03-01 07:00"
    To ask for approval: leasehold leases extend first --by 3h --waitlist
    "leasehold limits" shows the limits, and what is left under them."
  `);
  expect(await text('leases extend first --by 3h --or-latest')).toContain('07:00');
  for (const line of [
    'offers -p red --for 9h',
    'forecast -p red --for 9h',
    'leases extend first --by 3h',
    'leases edit first --for 12h',
    'book -p red --for 9h --offer 1',
    'book -p red --start tomorrow --for 9h --repeat daily --times 2 --name lab',
    'series edit lab --for 10h',
  ])
    expect([line, (await run(line)).code, (await run(`${line} --override-limits`)).code]).toEqual([
      line,
      3,
      0,
    ]);
});

test('usage is summed over a period, as a table, CSV or JSON', async () => {
  const { text, run, json, person, hosts, advance } = await openCli();
  await hosts(2);
  for (const name of ['ada', 'bo'])
    await (await person(name, { red: 'member' })).leases.create(oneHost(0, 4));
  await advance(5400);
  expect(await text('usage --month this')).toMatchInlineSnapshot(`
    "Resource-hours from Mon 2027-03-01 00:00 to Thu 2027-04-01 00:00 Europe/Paris

    PROJECT  CLASS   LEASED  USED  IDLE  BORROWED
    red      cpu         64     0    24         0
    red      hosts        8     0     3         0
    red      memory   256Gi     0  96Gi         0"
  `);
  expect(await text('usage --last 1h --by user --class hosts --csv')).toBe(
    'user,class,leased,used,idle,borrowed\nada,hosts,1,0,1,0\nbo,hosts,1,0,1,0',
  );
  expect((await json('usage --from yesterday --by class --class cpu')).items).toEqual([
    { class: 'cpu', leased: 24, used: 0, idle: 24, borrowed: 0 },
  ]);
  expect(await text('usage --month 2026-12')).toContain('Nothing was leased');
  expect([(await run('usage --month 13')).code, (await run('usage -p rad')).code]).toEqual([2, 4]);
});
