import { expect, test } from 'vitest';
import { oneHost, openTestApp } from '../support/app.ts';
import { openTestLedger } from '../support/ledger.ts';

const ROOM = 40;
const FULL = `room for ${ROOM} live leases (liveLeases)`;

/** Two hosts, and as many leases of an hour as there is room for, the first an hour from now. */
async function fullSite() {
  const site = await openTestApp({ policy: { maxLiveLeases: ROOM } });
  await site.hosts(2);
  const member = await site.program('lab');
  const leases = [];
  for (let hour = 1; ; hour++) {
    const { status, body } = await member.send('POST', '/leases', oneHost(hour, hour + 1));
    if (status !== 201) return { ...site, member, leases, refusal: body };
    leases.push(body);
  }
}

test('the bound is published, and a booking past it is a 400 that names it and stores nothing', async () => {
  const { member, leases, refusal } = await fullSite();
  expect((await member.bounds()).liveLeases).toBe(ROOM);
  expect(refusal).toMatchObject({ status: 400, detail: expect.stringContaining(FULL) });
  expect(leases.length).toBeGreaterThan(ROOM - 10);
  expect((await member.leases.list()).items).toHaveLength(leases.length);
});

test('jobs, providers and more text count towards the bound too', async () => {
  const { admin, member, leases } = await fullSite();
  const [{ id }] = leases;
  await admin.tokens.create({ role: 'admin' });
  await expect(member.jobs.create({ resources: { cpu: 1 } })).rejects.toThrow(FULL);
  await expect(admin.providers.put('h3', { resources: { gpu: 200 } })).rejects.toThrow(FULL);
  await expect(member.leases.update(id, { labels: { notes: 'x'.repeat(4000) } })).rejects.toThrow(FULL);
});

test('a full site still renames, releases, gives tokens and does what is due', async () => {
  const { admin, member, leases, advance } = await fullSite();
  await admin.tokens.create({ role: 'admin' });
  await member.leases.update(leases[0].id, { name: 'renamed' });
  await advance(3600);
  expect((await member.leases.get(leases[0].id)).status).toBe('active');
  for (const { id } of leases.slice(0, 4)) await member.leases.delete(id);
  expect((await member.leases.create(oneHost(100, 101))).status).toBe('pending');
});

test('the project that filled the site locks nobody else out, and the reserve has an end too', async () => {
  const { member, program } = await fullSite();
  const other = await program('other');
  await other.leases.create(oneHost(100, 101));
  await expect(member.leases.create(oneHost(101, 102))).rejects.toThrow('for the project lab');
  const statuses = [];
  for (let hour = 101; hour < 101 + ROOM / 8; hour++)
    statuses.push((await other.send('POST', '/leases', oneHost(hour, hour + 1))).status);
  expect(statuses.at(-1)).toBe(400);
});

test('a site that is far past its bound opens, refuses more, and releases', async () => {
  const { database, leases, member } = await fullSite();
  const site = await openTestApp({
    database,
    newId: () => crypto.randomUUID(),
    policy: { maxLiveLeases: ROOM / 2 },
  });
  const same = site.withToken(member.token);
  await expect(same.leases.create(oneHost(100, 101))).rejects.toThrow('liveLeases');
  for (const { id } of leases) await same.leases.delete(id);
  expect((await same.leases.create(oneHost(100, 101))).status).toBe('pending');
});

test("a site that is far past its bound takes a driver's reports, which are what frees its memory", async () => {
  const { database, admin, hosts } = await openTestApp();
  const { token } = await admin.tokens.create({ role: 'driver', driver: 'lab' });
  await hosts(40, { driver: 'lab' });
  await admin.leases.create({ ...oneHost(0, 1), reservations: [{ count: 40 }] });
  const site = await openTestApp({
    database,
    newId: () => crypto.randomUUID(),
    policy: { maxLiveLeases: ROOM },
  });
  const calls = site.withToken(token!).grants('lab');
  const { items } = await calls.list();
  const report = { state: 'failed', fault: 'host', message: 'x'.repeat(1000) } as const;
  expect(await calls.reportMany(items.map(({ id }) => ({ id, ...report })))).toEqual({ refused: [] });
});

test('a person may make only so many tokens', async () => {
  const { person, admin } = await openTestApp();
  const ada = await person('ada', { lab: 'member' });
  const { tokensPerUser } = await ada.bounds();
  const [made] = await Promise.all(Array.from({ length: tokensPerUser - 1 }, () => ada.tokens.create({})));
  await expect(ada.tokens.create({})).rejects.toThrow('(tokensPerUser)');
  await admin.tokens.delete(made!.id);
  await ada.tokens.create({});
});

test('a refusal for memory is not kept under its idempotency key', async () => {
  const { member, leases } = await fullSite();
  const book = () => member.send('POST', '/leases', oneHost(100, 101), { 'idempotency-key': 'once' });
  expect((await book()).status).toBe(400);
  await member.leases.delete(leases[0].id);
  expect((await book()).status).toBe(201);
});

test('one lease of many copies weighs as many', async () => {
  const { hosts, program } = await openTestApp({ policy: { maxLiveLeases: ROOM } });
  await hosts(1, { resources: { cpu: 1000 } });
  const member = await program('lab');
  const copies = (count: number) => ({ ...oneHost(1, 2), reservations: [{ count, resources: { cpu: 1 } }] });
  await expect(member.leases.create(copies(500))).rejects.toThrow(FULL);
  await member.leases.create(copies(50));
});

test('a full site opens again, and where memory is fixed one with far more is refused before a record is fetched', async () => {
  const { database, reopen } = await fullSite();
  await (await reopen()).close();
  const statements: string[] = [];
  const watched: typeof database = {
    ...database,
    transaction: (mode, work) =>
      database.transaction(mode, (session) =>
        work({
          query(text, ...rest) {
            statements.push(text);
            return session.query(text, ...rest);
          },
        }),
      ),
  };
  const opening = openTestLedger({
    database: watched,
    policy: { maxLiveLeases: ROOM / 2, isMemoryFixed: true },
  });
  await expect(opening).rejects.toThrow(`holds more than the ${ROOM / 2} live leases`);
  expect(statements.filter((text) => text.startsWith('fetch'))).toEqual([]);
});

test('a few records that are too heavy are refused as they load', async () => {
  const { hosts, database } = await openTestApp();
  await hosts(1, { resources: { gpu: 4000 } });
  await expect(
    openTestLedger({ database, policy: { maxLiveLeases: ROOM, isMemoryFixed: true } }),
  ).rejects.toThrow('holds more');
});
