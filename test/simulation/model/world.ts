import type { Change, Kind, Records } from '../../../src/model/change.ts';

const FINISHED = ['ended', 'cancelled', 'expired', 'preempted', 'finished', 'failed'];

export function keyOf(record): string {
  return record.id ?? record.name;
}

export function isFinished(record) {
  return FINISHED.includes(record.status);
}

/** The live records at one instant, known from the change log alone. The model imports only types from src. */
export class World {
  readonly now: number;
  readonly seq: number;
  private readonly tables: Map<Kind, Map<string, unknown>>;

  constructor(now: number, seq = 0, tables = new Map()) {
    this.now = now;
    this.seq = seq;
    this.tables = tables;
  }

  all<K extends Kind>(kind: K) {
    return [...(this.tables.get(kind)?.values() ?? [])] as Records[K][];
  }

  find<K extends Kind>(kind: K, key: string | undefined) {
    return this.tables.get(kind)?.get(key ?? '') as Records[K] | undefined;
  }

  after(changes: readonly Change[], now = this.now) {
    const tables = new Map(this.tables);
    for (const kind of new Set(changes.map(({ kind }) => kind))) tables.set(kind, new Map(tables.get(kind)));
    for (const { kind, record, removed } of changes) {
      if (removed || isFinished(record)) tables.get(kind)!.delete(keyOf(record));
      else tables.get(kind)!.set(keyOf(record), record);
    }
    return new World(now, changes.at(-1)?.seq ?? this.seq, tables);
  }
}
