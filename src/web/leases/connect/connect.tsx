import type { VNode } from 'preact';
import type { Lease } from '../../../client/index.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { providersOf } from '../../holdings/holding.ts';
import { Section } from '../../parts/section.tsx';
import { Loaded } from '../../parts/states.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { useSession } from '../../state/session.ts';
import { providersNamed } from '../providers.ts';
import { seatsOf, type Way, wayTo } from './commands.ts';
import { INSTRUCTIONS } from './ways.tsx';

/** How to reach the lease's capacity, by what drives each of its providers. */
export function Connect({ lease }: { lease: Lease }): VNode | null {
  const { me } = useSession();
  const seats = seatsOf(lease).sort((a, b) => Number(b.user === me.user) - Number(a.user === me.user));
  const names = providersOf(seats);
  const load = useLoad(
    (signal) =>
      Promise.all([
        providersNamed(names, signal),
        me.user === null ? null : client.users.get(me.user, { signal }),
      ]),
    [names.join()],
    ['provider.*'],
  );
  if (seats.length === 0) return null;
  return (
    <Section title="How to connect">
      <Loaded load={load}>
        {([providers, user]) => {
          const ways = new Map(Array.from(providers, ([name, provider]) => [name, wayTo(provider)]));
          // A large lease has more providers than were asked about, and they count with its first.
          const wayOf = (name: string): Way | undefined => ways.get(name) ?? ways.get(names[0] ?? '');
          return Array.from(
            groupBy(seats, ({ provider }) => wayOf(provider)),
            ([way, reached]) => {
              const Instructions = way && INSTRUCTIONS[way];
              return Instructions && <Instructions key={way} lease={lease} seats={reached} user={user} />;
            },
          );
        }}
      </Loaded>
    </Section>
  );
}
