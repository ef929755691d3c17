import { isLive, type Kind, keyOf, type Records, type Write } from '../../model/change.ts';
import { Indexes } from './indexes.ts';
import { reindex } from './kinds.ts';

/**
 * The live records of a site, and the indexes over them. The indexes follow from the records alone, so a
 * process that loads the records has the same state as one that wrote them. Only `apply` changes it for good.
 */
export class State extends Indexes {
  /** The sequence number of the last change that the state holds. The ledger and drafts keep it up to date. */
  seq = 0;

  /** Stores, replaces or drops one record. Returns the write that undoes it. */
  apply(write: Write): Write {
    const { kind, record } = write;
    const table: Map<string, Records[Kind]> = this.records[kind];
    const key = keyOf(record);
    const before = table.get(key);
    const after = isLive(write) ? record : undefined;
    if (after) table.set(key, after);
    else table.delete(key);
    reindex(this, kind, before, after);
    return { kind, record: before ?? record, removed: !before } as Write;
  }
}

/** Returns the record of a write, if it is of this kind and is not a removal. */
export function recordOf<K extends Kind>(write: Write | undefined, kind: K): Records[K] | undefined {
  return write?.kind === kind && !write.removed ? (write.record as Records[K]) : undefined;
}
