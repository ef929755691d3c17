import { expect, it } from 'vitest';
import { START } from '../../support/ledger.ts';
import { DAY, HOUR, hosts, job, lease, release, write } from '../requests.ts';
import type { Open } from './open.ts';

export function usageContract(open: Open) {
  it('counts usage once, whether a stint closes before or after it is read', async () => {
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
    });
    expect(before).toEqual([
      { project: 'admin', user: null, className: 'cpu', ...sums(8000) },
      { project: 'admin', user: null, className: 'hosts', ...sums(1000) },
    ]);
    expect([meanwhile, await ledger.usage(query)]).toEqual([before, before]);
  });
}
