import type { Lease, Provider } from '../client/index.ts';
import { groupBy } from '../model/values/lists.ts';
import { secondsOf } from '../terminal/clock.ts';
import { counted, listed } from '../terminal/text.ts';
import type { Session } from './session.ts';

/** Each takes a request. */
const MOST_EXPLAINED = 10;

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

/** What a lease that is `starting` or `ending` waits for. */
export async function waitsOf({ client, clock }: Session, lease: Lease): Promise<string[]> {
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
