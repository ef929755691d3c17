import { type Allocation, collect, type Lease, type Maintenance, type Provider } from '../client/index.ts';
import { itemNamesOf } from '../model/provider.ts';
import { groupBy } from '../model/values/lists.ts';
import type { Clock } from '../terminal/clock.ts';
import { listed } from '../terminal/text.ts';
import type { Session } from './session.ts';

/** Each takes a request, and the table of copies marks them all. */
const MOST_EXPLAINED = 10;

function causeOn(
  provider: Provider,
  { failures }: Lease,
  broken: readonly Allocation[],
  windows: readonly Maintenance[],
  clock: Clock,
): string {
  if (provider.status === 'down') return 'is down';
  if (provider.status === 'unreachable')
    return `is unreachable: the driver ${provider.driver} does not answer`;
  if (failures.some((failure) => failure.provider === provider.name))
    return 'could not be set up by its driver';
  const lost = Object.entries(provider.downItems).flatMap(([className, names]) =>
    names
      .filter((name) => broken.some(({ items }) => !items || itemNamesOf(items, className).includes(name)))
      .map((name) => `${className} ${name}`),
  );
  const closures = windows
    .filter(({ providers }) => providers.includes(provider.name))
    .map(({ start, end }) => `is under maintenance from ${clock.local(start)} to ${clock.withZone(end)}`);
  const causes = [...(lost.length > 0 ? [`has lost ${listed(lost, MOST_EXPLAINED)}`] : []), ...closures];
  return causes.join(', and ') || 'no longer has all that was booked';
}

/** What is wrong with each provider on which a lease is broken. */
export async function damageTo({ client, clock }: Session, lease: Lease): Promise<string[]> {
  const broken = lease.reservations.flatMap(({ allocations }) => allocations.filter((each) => each.broken));
  const windows = (await collect(client.maintenance.all())).filter(
    ({ start, end }) => end > lease.start && (lease.end === null || start < lease.end),
  );
  const places = [...groupBy(broken, ({ provider }) => provider)].slice(0, MOST_EXPLAINED);
  return Promise.all(
    places.map(
      async ([name, own]) =>
        `${name} ${causeOn(await client.providers.get(name), lease, own, windows, clock)}.`,
    ),
  );
}
