import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Letter } from '../../model/delivery.ts';
import type { Errand } from '../../scheduler/queries/advice/errand.ts';
import { latestEndOf } from '../../scheduler/queries/advice/latest-end.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { currentGist, quietSecondsAfter } from './news.ts';
import { readersOf } from './readers.ts';
import type { Message } from './transport.ts';
import { type Style, wordsOf } from './wording.ts';

export interface Composed {
  readonly message: Message;
  readonly gist: string;
  readonly quietSeconds: number;
}

/** It holds the event's time, because a database that was restored gives the same `seq` to another event. */
function idOf({ lease, kind, user, seq, time }: Letter): string {
  const digest = sha256(utf8ToBytes(JSON.stringify([lease, user, seq, time])));
  return `${kind}.${bytesToHex(digest.subarray(0, 16))}`;
}

/** Writes a letter from the lease as it is now. Null if it is no longer news to its reader. */
export function* compose(view: View, letter: Letter, style: Style): Errand<Composed | null> {
  const lease = view.state.records.leases.get(letter.lease);
  const reader = lease && readersOf(view, lease).find(({ user }) => user === letter.user);
  const gist = reader && currentGist(letter, reader, view.now);
  if (!lease || !reader || !gist) return null;
  const latestEnd = letter.kind === 'ending' && reader.isHolder ? yield* latestEndOf(view, lease) : null;
  const later = yield;
  if (later.state.records.leases.get(lease.id)?.version !== lease.version)
    return yield* compose(later, letter, style);
  const words = wordsOf(letter.kind, { reader, latestEnd, style });
  const quietSeconds = quietSecondsAfter(letter.kind, lease, later.now);
  return { gist, quietSeconds, message: { id: idOf(letter), to: reader.address, ...words } };
}
