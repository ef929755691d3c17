import type { Ledger } from '../../ledger/ledger.ts';
import type { Caller } from '../../model/people.ts';
import { driverSchema } from '../../model/wire/drivers.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { requireAdmin } from '../../scheduler/access.ts';
import { driverNames, healthOf } from '../../scheduler/grants/health.ts';
import { memoryPage } from '../http/paging.ts';
import { type Route, read } from '../http/route.ts';

/** Kept in memory only: a driver looks every few seconds, and an idle site should write nothing. */
const heardAt = new WeakMap<Ledger, Map<string, number>>();

export function noteHeard(ledger: Ledger, { driver }: Caller, now: number): void {
  if (driver === undefined) return;
  heardAt.set(ledger, (heardAt.get(ledger) ?? new Map<string, number>()).set(driver, now));
}

export const listDriversRoute: Route = read({
  id: 'listDrivers',
  at: 'GET /drivers',
  summary: 'See how the drivers are doing',
  description: 'For administrators. Every driver that a provider or a token names, by name.',
  query: pageQuery,
  reply: pageSchema(driverSchema),
  look({ view, caller, query, ledger }) {
    requireAdmin(caller, 'list the drivers');
    return memoryPage(view, query, {
      name: 'drivers',
      items: driverNames(view),
      keyOf: (name) => name,
      reply: (name) => ({
        ...healthOf(view, name),
        lastHeardAt: instantOrNull(heardAt.get(ledger)?.get(name)),
      }),
    });
  },
});
