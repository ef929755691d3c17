// Counts the notices that have come since this browser last showed the list.
import { client } from '../state/client.ts';
import { useLoad, usePoll } from '../state/load.ts';
import { readPreference, savePreference } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';
import { Store, useStore } from '../state/store.ts';

const MOST_COUNTED = 9;
const POLL_SECONDS = 60;

/** The `seq` of the latest notice that each user has seen, if they saw it in this tab. */
const seenHere = new Store<ReadonlyMap<string, number>>(new Map());

export function seenThrough(actor: string): number {
  return Math.max(seenHere.value.get(actor) ?? 0, Number(readPreference(`notices-${actor}`)) || 0);
}

export function markSeen(actor: string, seq: number): void {
  savePreference(`notices-${actor}`, String(seq));
  seenHere.set(new Map(seenHere.value).set(actor, seq));
}

/** Returns the count as text, such as `3` or `9+`, or null if nothing is new. */
export function useUnreadCount(): string | null {
  const { actor, user } = useSession().me;
  const load = useLoad(
    async (signal) =>
      user === null ? [] : (await client.notices.list({ limit: 2 * MOST_COUNTED }, { signal })).items,
    [user],
  );
  usePoll(load.reload, POLL_SECONDS);
  useStore(seenHere);
  const seen = seenThrough(actor);
  const count = load.data?.filter(({ seq }) => seq > seen).length ?? 0;
  if (count === 0) return null;
  return count > MOST_COUNTED ? `${MOST_COUNTED}+` : String(count);
}
