import type { Ledger } from '../../ledger/ledger.ts';
import type { NewLetter } from '../../ledger/tables/outbox.ts';
import type { Change } from '../../model/change.ts';
import { GISTS, isFreshEvent, isStatusKind, type Notice } from '../../model/notice.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Consumer } from '../consumer.ts';
import { partOf, readerOf } from '../notices/readers.ts';

const CURSOR = 'mail';

function letterFor(view: View, change: Change, { kind, to }: Notice): NewLetter | [] {
  const reader = readerOf(view, to);
  if (!reader?.address) return [];
  const letter = { user: to, seq: change.seq, time: change.time };
  if (!isStatusKind(kind)) return { ...letter, lease: '', kind: 'happenings', gist: String(change.seq) };
  if (change.kind !== 'leases' || !view.state.records.leases.has(change.record.id)) return [];
  const part = partOf(reader, change.record);
  return part ? { ...letter, lease: change.record.id, kind, gist: GISTS[kind](part) } : [];
}

/** All that one change tells someone has happened goes into one letter. */
function lettersFor(view: View, change: Change): NewLetter[] {
  const letters = (change.notices ?? []).flatMap((notice) => letterFor(view, change, notice));
  return [...new Map(letters.map((letter) => [`${letter.kind} ${letter.user}`, letter])).values()];
}

/**
 * Returns the consumer that turns notices into letters in the outbox. On a site that has never sent mail, it
 * starts with the next event.
 */
export async function openMailConsumer(ledger: Ledger): Promise<Consumer> {
  const start = await ledger.read(({ state }) => state.seq);
  const cursor = await ledger.cursors.read(CURSOR, start);
  if (cursor.version === 0) await ledger.cursors.swap(cursor);
  return {
    name: CURSOR,
    start,
    filter: { projects: null, hasNotices: true },
    select: (view, changes) => changes.filter((change) => lettersFor(view, change).length > 0),
    isOpen: () => true,
    async send(change) {
      const letters = await ledger.read((view) => lettersFor(view, change));
      await ledger.outbox.add(letters, isFreshEvent(change.event));
    },
  };
}
