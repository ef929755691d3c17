import { type Allocation, collect, type Lease, type Maintenance, type Provider } from '../../client/index.ts';
import { itemNamesOf } from '../../model/provider.ts';
import { groupBy } from '../../model/values/lists.ts';
import { type Clock, secondsOf } from '../../terminal/clock.ts';
import { counted, listed } from '../../terminal/text.ts';
import type { Session } from '../session.ts';

/** The most providers to explain, since each costs a request. */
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

/** Says what is wrong with each provider on which the lease has a broken allocation. */
export async function damageLines({ client, clock }: Session, lease: Lease): Promise<string[]> {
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

const AWAITED = {
  starting: 'earlier occupants are gone and the lease is set up',
  ending: 'its holder is gone',
};

function driverLines(providers: readonly Provider[], awaited: string): string[] {
  const driven = providers.filter(({ driver }) => driver !== null);
  return Array.from(
    groupBy(driven, ({ driver }) => driver),
    ([driver, own]) => {
      const names = own.map(({ name, status }) =>
        status === 'unreachable' ? `${name} (unreachable)` : name,
      );
      return `It waits for the driver ${driver} to report that ${awaited} on ${listed(names)}.`;
    },
  );
}

/** Says what a lease that is `starting` or `ending` waits for. */
export async function waitingLines({ client, clock }: Session, lease: Lease): Promise<string[]> {
  const { status, readyAt, reservations } = lease;
  if (status !== 'starting' && status !== 'ending') return [];
  if (status === 'starting' && secondsOf(readyAt) > clock.now)
    return [`It waits for jobs to leave, by ${clock.withZone(readyAt)}.`];
  const names = [...new Set(reservations.flatMap(({ allocations }) => allocations.map((a) => a.provider)))];
  const providers = await Promise.all(
    names.slice(0, MOST_EXPLAINED).map((name) => client.providers.get(name)),
  );
  const more = names.length - providers.length;
  return [
    ...driverLines(providers, AWAITED[status]),
    ...(more > 0 ? [`It also waits for any drivers of ${counted(more, 'more provider')}.`] : []),
  ];
}
