import type { Change, Kind, Records } from '../../../src/model/change.ts';
import { Machines, type reportIn } from './machines.ts';

const FINISHED = ['ended', 'cancelled', 'expired', 'preempted', 'finished', 'failed'];
const CLOSED = ['booked', 'declined', 'withdrawn', 'lapsed'];

export function keyOf(record): string {
  return record.id ?? record.name;
}

export function isFinished(record) {
  return FINISHED.includes(record.status) || CLOSED.includes(record.status);
}

/** The live records at one instant, known from the change log alone. The model imports only types from src. */
export class World {
  readonly now: number;
  readonly seq: number;
  readonly machines: Machines;
  private readonly tables: Map<Kind, Map<string, unknown>>;

  constructor(now: number, seq = 0, tables = new Map(), machines = new Machines()) {
    this.machines = machines;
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
    let { machines } = this;
    for (const change of changes) {
      const { kind, record, removed } = change;
      machines = machines.after(change, new World(now, this.seq, tables));
      if (removed || isFinished(record)) tables.get(kind)!.delete(keyOf(record));
      else tables.get(kind)!.set(keyOf(record), record);
    }
    return new World(now, changes.at(-1)?.seq ?? this.seq, tables, machines);
  }

  /** The world once a driver has said something, and before the scheduler has answered. */
  hearing(report: ReturnType<typeof reportIn>) {
    return new World(this.now, this.seq, this.tables, this.machines.afterReport(report));
  }
}
