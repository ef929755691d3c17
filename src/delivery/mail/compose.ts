// Writes the message for a letter, at the time of sending.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Ledger } from '../../ledger/ledger.ts';
import { runInSlices } from '../../ledger/sliced-search.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Letter } from '../../model/delivery.ts';
import { HAPPENING_KINDS, isStatusKind, type StatusKind } from '../../model/notice.ts';
import type { ResumableSearch } from '../../scheduler/admission/resumable-search.ts';
import { latestEndOf } from '../../scheduler/queries/advice/latest-end.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { partOf, readerOf, toldTo } from '../notices/readers.ts';
import { currentGist, isWorthMailing, quietSecondsAfter, RULES } from './rules.ts';
import { happeningsMail, type MailStyle, type Message, statusMail } from './wording.ts';

export interface Composed {
  /** Null if the letter is no longer news to its reader. */
  readonly message: Message | null;
  readonly gist: string | null;
  /** The message covers the notices up to this change. */
  readonly through: number;
  readonly quietSeconds: number;
}

function stale(through: number): Composed {
  return { message: null, gist: null, through, quietSeconds: 0 };
}

/**
 * Returns a message's id. The id includes the event's time, because a restored database gives the same `seq`
 * to another event.
 */
function idOf({ lease, kind, user }: Letter, { seq, time }: { seq: number; time: number }): string {
  const digest = sha256(utf8ToBytes(JSON.stringify([lease, user, seq, time])));
  return `${kind}.${bytesToHex(digest.subarray(0, 16))}`;
}

/** Writes a message from the lease as it is now. */
function* composeStatus(
  view: View,
  kind: StatusKind,
  letter: Letter,
  style: MailStyle,
): ResumableSearch<Composed> {
  const [lease, reader] = [view.state.records.leases.get(letter.lease), readerOf(view, letter.user)];
  const part = lease && reader && partOf(reader, lease);
  const gist = part && currentGist(kind, letter, part, view.now);
  if (!lease || !reader?.address || !part || !gist) return stale(letter.seq);
  const latestEnd = kind === 'ending' && part.isHolder ? yield* latestEndOf(view, lease) : null;
  const later = yield;
  if (later.state.records.leases.get(lease.id)?.version !== lease.version)
    return yield* composeStatus(later, kind, letter, style);
  const words = statusMail(reader, kind, { part, latestEnd }, style);
  return {
    message: { id: idOf(letter, letter), to: reader.address, ...words },
    gist,
    through: letter.seq,
    quietSeconds: quietSecondsAfter(kind, lease, later.now),
  };
}

/** Reads up to the end of the log, and not only to the letter's `seq`, so that one command makes one message. */
async function composeHappenings(ledger: Ledger, letter: Letter, style: MailStyle): Promise<Composed> {
  const { items, next, seq } = await ledger.notices({
    to: letter.user,
    kinds: HAPPENING_KINDS,
    after: letter.sentThrough,
    order: 'oldest',
    limit: BOUNDS.pageSize,
  });
  const through = next ?? seq;
  return ledger.read((view) => {
    const reader = readerOf(view, letter.user);
    if (!reader?.address) return stale(through);
    const told = toldTo(reader, items).filter(
      (each) => !isStatusKind(each.kind) && isWorthMailing(view, each),
    );
    const last = told.at(-1);
    if (!last) return stale(through);
    const message = {
      id: idOf(letter, last.change),
      to: reader.address,
      ...happeningsMail(reader, told, style),
    };
    return { message, gist: null, through, quietSeconds: RULES.happenings.quietSeconds };
  });
}

export function compose(
  ledger: Ledger,
  letter: Letter,
  style: MailStyle,
  signal: AbortSignal,
): Promise<Composed> {
  const { kind } = letter;
  if (kind === 'happenings') return composeHappenings(ledger, letter, style);
  return runInSlices(ledger, signal, (view) => composeStatus(view, kind, letter, style));
}
