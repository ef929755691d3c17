import { expect, it } from 'vitest';
import { START } from '../../support/ledger.ts';
import { DAY, HOUR, hosts, job, lease, release, write } from '../requests.ts';
import type { Open } from './open.ts';

export function usageContract(open: Open) {
  it('counts usage once, whether a usage interval closes before or after it is read', async () => {
    const { ledger, clock } = await open();
    await write(ledger, hosts(2));
    const { id } = await write(ledger, lease({ start: START, durationSeconds: 2 * HOUR }));
    await write(ledger, job());
    clock.advance(HOUR);
    const query = { projects: ['admin'], from: START - DAY, to: START + HOUR, now: START + HOUR };
    const [before, , meanwhile] = await Promise.all([
      ledger.usage(query),
      write(ledger, release(id)),
      ledger.usage(query),
    ]);
    const sums = (amount) => ({
      leased: amount * HOUR,
      used: 0,
      idle: amount * HOUR,
      borrowed: amount * HOUR,
      cost: 0,
      providerLabel: null,
      label: null,
    });
    expect(before).toEqual([
      { project: 'admin', user: null, className: 'cpu', ...sums(8000) },
      { project: 'admin', user: null, className: 'hosts', ...sums(1000) },
    ]);
    expect([meanwhile, await ledger.usage(query)]).toEqual([before, before]);
  });

  it('splits capacity into leased, lent and idle, as a mean in each bucket', async () => {
    const { ledger, clock } = await open();
    await write(ledger, hosts(2));
    await write(ledger, lease({ start: START, durationSeconds: 3 * HOUR }));
    await write(ledger, job());
    clock.advance(HOUR);
    const names = await ledger.read(({ state }) => [...state.records.providers.keys()]);
    const providers = names.map((name) => ({ name, size: 8000, since: START, down: false }));
    const edges = [START, START + 2 * HOUR, START + 4 * HOUR];
    expect(await ledger.splits({ className: 'cpu', edges, now: clock.now, providers })).toEqual([
      { leased: 8000, lent: 4000, idle: 4000, maintenance: 0 },
      { leased: 4000, lent: 0, idle: 12_000, maintenance: 0 },
    ]);
  });
}
