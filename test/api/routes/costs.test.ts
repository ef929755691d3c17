import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collect, LeaseholdError } from '../../../src/client/index.ts';
import { HOUR } from '../../../src/model/time/durations.ts';
import { formatInstant } from '../../../src/model/time/instants.ts';
import { sumBy } from '../../../src/model/values/lists.ts';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';

const rates = (t4: number, h100: number) => ({
  currency: 'EUR',
  items: [
    { where: 'model=T4', class: 'gpu', leased: t4, borrowed: t4 / 2 },
    { class: 'gpu', leased: h100, borrowed: h100 / 2 },
  ],
});

const gpus = (gpu: number, start: number, end: number, where?: string) => ({
  ...oneHost(start, end),
  reservations: [{ resources: { gpu }, where }],
});

/** Two hosts of each model. A T4 costs 1 an hour, and an H100 costs 4. */
async function openSite() {
  const site = await openTestApp();
  for (const [name, model] of Object.entries({ t1: 'T4', t2: 'T4', h1: 'H100', h2: 'H100' }))
    await site.admin.providers.put(name, { resources: { cpu: 16, gpu: 8 }, labels: { model } });
  await site.admin.rates.put(rates(1, 4));
  return { ...site, ada: await site.person('ada', { red: 'lead' }) };
}

test('a forecast and its lease cost what the first matching rate says', async () => {
  const { ada } = await openSite();
  const priced = { cost: 20, hourlyCost: 2, currency: 'EUR' };
  expect(await ada.forecast(gpus(2, 0, 10, 'model=T4'))).toMatchObject(priced);
  expect(await ada.leases.create(gpus(2, 0, 10, 'model=T4'))).toMatchObject(priced);
  expect((await ada.leases.create(gpus(2, 0, 10, 'model=H100'))).cost).toBe(80);
  expect((await ada.forecast(gpus(99, 0, 10))).cost).toBeNull();
  expect((await refusalOf(ada.rates.put(rates(0, 0)))).code).toBe('forbidden');
});

test('a lease keeps its rates when it is extended and enlarged, and pays only until its release', async () => {
  const { ada, admin, advance } = await openSite();
  const { id, reservations } = await ada.leases.create(gpus(2, 0, 10, 'model=T4'));
  await admin.rates.put(rates(100, 100));
  await admin.rates.put(rates(50, 50));
  await advance(2 * HOUR);
  const larger = { end: at(12), reservations: [{ id: reservations[0]!.id, count: 2 }] };
  expect((await ada.leases.forecast(id, larger)).cost).toBe(4 + 40);
  expect((await ada.leases.update(id, larger)).cost).toBe(4 + 40);
  await advance(HOUR);
  expect((await ada.leases.delete(id)).cost).toBe(4 + 4);
  expect((await ada.leases.create(gpus(1, 5, 6))).cost).toBe(50);
});

test('a move to a dearer host costs no more, and one to a cheaper host costs less', async () => {
  const { ada, admin } = await openSite();
  const book = (prefer) => ada.leases.create({ ...oneHost(5, 15), reservations: [{ prefer }] });
  const [cheap, dear] = [await book('name=t1'), await book('name=h1')];
  expect([cheap.cost, dear.cost]).toEqual([80, 320]);
  expect((await ada.leases.replace(dear.id, { provider: 'h1', to: 't2' })).cost).toBe(80);
  await admin.providers.update('t1', { status: 'down' });
  const moved = await ada.leases.get(cheap.id);
  expect([moved.reservations[0]!.allocations[0]!.provider[0], moved.cost]).toEqual(['h', 80]);
});

test('usage is split by both labels, also after the provider is gone', async () => {
  const { ada, admin, advance } = await openSite();
  await ada.leases.create({ ...gpus(2, 0, 2, 'name=t1'), labels: { grant: '=g1' } });
  const job = await ada.jobs.create({ resources: { gpu: 1 }, where: 'model=H100', duration: '1h' });
  await advance(3 * HOUR);
  await admin.providers.delete('t1');
  expect((await ada.jobs.get(job.id)).cost).toBe(2);
  expect((await ada.usage({ providerLabel: 'model', label: 'grant' })).items).toMatchObject([
    { providerLabel: 'H100', label: null, borrowed: 1, cost: 2 },
    { providerLabel: 'T4', label: '=g1', leased: 4, cost: 4 },
  ]);
});

const index = fc.nat(20);
const hours = fc.integer({ min: 1, max: 12 });
const size = fc.integer({ min: 1, max: 6 });
const where = fc.constantFrom(undefined, 'model=T4', 'model=H100');
const host = fc.constantFrom('t1', 't2', 'h1', 'h2');
const price = fc.integer({ min: 0, max: 900 }).map((cents) => cents / 100);
const step = <Name extends string, Fields>(
  name: Name,
  fields: { [K in keyof Fields]: fc.Arbitrary<Fields[K]> },
) => fc.tuple(fc.constant(name), fc.record<Fields>(fields)).map(([does, given]) => ({ does, ...given }));
const book = step('book', {
  after: fc.nat(3),
  hours,
  size,
  where,
  standby: fc.constantFrom(false, false, true),
});

const STEP = fc.oneof(
  { weight: 3, arbitrary: book },
  { weight: 3, arbitrary: step('wait', { seconds: fc.integer({ min: 1, max: 3 * HOUR }) }) },
  step('borrow', { hours, size, where }),
  step('resize', { index, size, count: fc.integer({ min: 1, max: 3 }) }),
  step('extend', { index, hours }),
  step('postpone', { index, hours }),
  step('replace', { index }),
  step('release', { index }),
  step('transfer', { index }),
  step('fail', { host }),
  step('reprice', { t4: price, h100: price }),
);

test('a statement’s total is the sum of its leases’ and jobs’ costs, and no move makes a lease dearer', async () => {
  const { admin, person, clock, advance } = await openSite();
  const done = new Set<string>();
  let runs = 0;
  const property = fc.asyncProperty(
    book,
    fc.array(STEP, { minLength: 14, maxLength: 24 }),
    async (first, steps) => {
      const project = `p${runs++}`;
      const [lead] = [
        await person(`lead-${project}`, { [project]: 'lead' }),
        await person(project, { [project]: 'member' }),
      ];
      const [from, ids] = [clock.now, [] as string[]];
      const later = (count: number): string => formatInstant(clock.now + count * HOUR);
      const leases = () => collect(lead.leases.all());

      async function take(next: typeof STEP extends fc.Arbitrary<infer Step> ? Step : never) {
        if (next.does === 'wait') return advance(next.seconds);
        if (next.does === 'reprice') return admin.rates.put(rates(next.t4, next.h100));
        if (next.does === 'borrow')
          return lead.jobs.create({
            resources: { gpu: next.size },
            where: next.where,
            duration: `${next.hours}h`,
          });
        if (next.does === 'book') {
          const reservations = [{ resources: { gpu: next.size }, where: next.where, standby: next.standby }];
          const terms = {
            start: later(next.after),
            duration: `${next.hours}h`,
            labels: { grant: next.size % 2 },
          };
          return ids.push((await lead.leases.create({ ...terms, reservations })).id);
        }
        if (next.does === 'fail') {
          await admin.providers.update(next.host, { status: 'down' });
          return admin.providers.update(next.host, { status: 'up' });
        }
        const { id, reservations } = await lead.leases.get(ids[next.index % ids.length]!);
        const [{ id: reservation, allocations }] = reservations as [(typeof reservations)[number]];
        if (next.does === 'release') return lead.leases.delete(id);
        if (next.does === 'replace')
          return lead.leases.replace(id, { provider: allocations[0]?.provider ?? 't1' });
        if (next.does === 'transfer') return lead.leases.update(id, { user: project });
        if (next.does === 'extend') return lead.leases.update(id, { end: later(next.hours) });
        if (next.does === 'postpone')
          return lead.leases.update(id, { start: later(next.hours), duration: '2h' });
        return lead.leases.update(id, {
          reservations: [{ id: reservation, count: next.count, resources: { gpu: next.size } }],
        });
      }

      async function expectTotalsToAgree() {
        const holdings = [...(await leases()), ...(await collect(lead.jobs.all()))];
        const edges = [from, from + 2 * HOUR + 1, from + 200 * HOUR].map(formatInstant);
        const parts = [0, 1].map((part) =>
          lead.usage({ from: edges[part], to: edges[part + 1], providerLabel: 'model', label: 'grant' }),
        );
        const items = (await Promise.all(parts)).flatMap((part) => part.items);
        expect(sumBy(items, ({ cost }) => cost)).toBeCloseTo(
          sumBy(holdings, ({ cost }) => cost!),
          3,
        );
      }

      for (const next of [first, ...steps]) {
        const keepsTerms = ['book', 'wait', 'replace', 'fail', 'reprice', 'transfer'].includes(next.does);
        const before = keepsTerms ? await leases() : [];
        await take(next).then(
          () => done.add(next.does),
          (error) => {
            if (!(error instanceof LeaseholdError) || error.problem.status >= 500) throw error;
          },
        );
        const after = keepsTerms ? await leases() : [];
        // A lease that has lost its standby pays less, until it gets another.
        for (const [place, { cost, reservations }] of before.entries())
          if (!reservations[0]!.standby) expect(after[place]!.cost).toBeLessThanOrEqual(cost! + 1e-5);
      }
      await expectTotalsToAgree();
      await advance(30 * HOUR);
      for (const job of await collect(lead.jobs.all())) await lead.jobs.delete(job.id);
      await expectTotalsToAgree();
    },
  );
  await fc.assert(property, { seed: 19, numRuns: Number(process.env.COST_RUNS ?? 12), endOnFailure: true });
  for (const kind of 'book borrow extend fail postpone release replace reprice resize transfer wait'.split(
    ' ',
  ))
    expect(done).toContain(kind);
});
