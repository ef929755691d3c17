import type { Ledger } from '../../ledger/ledger.ts';
import type { NewLetter } from '../../ledger/tables/outbox.ts';
import type { Change } from '../../model/change.ts';
import type { LetterKind } from '../../model/delivery.ts';
import type { EventType } from '../../model/event-types.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Consumer } from '../consumer.ts';
import { RULES, recipientsOf } from './rules.ts';

const CURSOR = 'mail';

/**
 * The letters that each event may cause. A degraded lease that loses another provider gets only
 * `lease.updated`, and that may be the first news for an assignee.
 */
const KINDS_BY_EVENT: Partial<Record<EventType, readonly LetterKind[]>> = {
  'lease.active': ['ready'],
  'lease.expiring': ['ending', 'idle'],
  'lease.degraded': ['degraded'],
  'lease.updated': ['degraded', 'warning'],
};

/**
 * These events mean that something has happened again, so they cause a letter even if it reads like the last
 * one.
 */
const FRESH_EVENTS: readonly (EventType | null)[] = ['lease.active', 'lease.degraded'];

function lettersFor(view: View, change: Change): NewLetter[] {
  const { event, seq, time } = change;
  if (change.kind !== 'leases' || !event || !view.state.records.leases.has(change.record.id)) return [];
  return recipientsOf(view, change.record).flatMap((recipient) =>
    (KINDS_BY_EVENT[event] ?? []).flatMap((kind) => {
      const gist = RULES[kind].gistOf(recipient);
      return gist === null ? [] : { lease: recipient.lease.id, kind, user: recipient.user, seq, time, gist };
    }),
  );
}

/**
 * Returns the consumer that turns events into letters in the outbox. On a site that has never sent mail, it
 * starts with the next event.
 */
export async function openMailConsumer(ledger: Ledger): Promise<Consumer> {
  const start = await ledger.read(({ state }) => state.seq);
  const cursor = await ledger.cursors.read(CURSOR, start);
  if (cursor.version === 0) await ledger.cursors.swap(cursor);
  return {
    name: CURSOR,
    start,
    filter: { projects: null, types: Object.keys(KINDS_BY_EVENT) as EventType[] },
    select: (view, changes) => changes.filter((change) => lettersFor(view, change).length > 0),
    isOpen: () => true,
    async send(change) {
      const letters = await ledger.read((view) => lettersFor(view, change));
      await ledger.outbox.add(letters, FRESH_EVENTS.includes(change.event));
    },
  };
}
