import type { Policy } from '../../model/bounds.ts';
import {
  type Change,
  type Kind,
  keyOf,
  previousTermsOf,
  type Records,
  vacatedBy,
  type Write,
} from '../../model/change.ts';
import type { EventType } from '../../model/event-types.ts';
import { type Caller, SYSTEM_ACTOR } from '../../model/people.ts';
import { noticesOf } from './notices.ts';
import { withPrice } from './prices.ts';
import type { State } from './state.ts';

/** The site at one instant. A function that takes a view must leave the state as it found it. */
export interface View {
  readonly state: State;
  readonly now: number;
  readonly policy: Policy;
}

/** A change, and the write that would undo it. */
export interface Step {
  readonly change: Change;
  readonly undo: Write;
}

type Versioned = { [K in Kind]: Records[K] extends { version: number } ? K : never }[Kind];

/**
 * Collects the changes of one batch of commands. Each change is applied to the state at once, and can be
 * undone until the ledger has committed the batch.
 */
export class Draft implements View {
  readonly state: State;
  readonly now: number;
  readonly policy: Policy;
  readonly newId: () => string;
  /** The actor that the next changes are attributed to. */
  actor = SYSTEM_ACTOR;
  /** Whether the actor, if it is a token, belongs to a project. */
  private isByProgram = false;
  /** The reason that the actor gave for the next changes. */
  reason: string | null = null;
  private readonly steps: Step[] = [];
  private settled = 0;
  /** Finished records that the ledger has fetched for this batch. */
  private readonly recalled = new Map<string, Write>();

  constructor(view: View, newId: () => string) {
    this.state = view.state;
    this.now = view.now;
    this.policy = view.policy;
    this.newId = newId;
  }

  get changes(): Change[] {
    return this.steps.map(({ change }) => change);
  }

  /** Whether the reconcilers have seen every step. */
  get isSettled(): boolean {
    return this.settled === this.steps.length;
  }

  /** The sequence number that the next change gets. */
  get nextSeq(): number {
    return this.state.seq + 1;
  }

  /** Attributes the next changes to a caller. */
  actAs({ actor, user, admin }: Caller): void {
    this.actor = actor;
    this.isByProgram = user === null && !admin;
  }

  /** Makes a finished record from the tables known to `find`. */
  recall(write: Write): void {
    this.recalled.set(`${write.kind} ${keyOf(write.record)}`, write);
  }

  /** Returns a live record, or a finished one that this batch ended or recalled. */
  find<K extends Kind>(kind: K, key: string): Records[K] | undefined {
    const live = this.state.records[kind].get(key);
    if (live) return live;
    const write =
      this.steps.findLast(({ change }) => change.kind === kind && keyOf(change.record) === key)?.change ??
      this.recalled.get(`${kind} ${key}`);
    return write && !write.removed ? (write.record as Records[K]) : undefined;
  }

  /** Returns the finished records of a kind that this batch ended or recalled. */
  finished<K extends Kind>(kind: K): Records[K][] {
    const writes = [...this.recalled.values(), ...this.changes].filter((write) => write.kind === kind);
    return Array.from(new Map(writes.map((write) => [keyOf(write.record), write])))
      .filter(([key, { removed }]) => !removed && !this.state.records[kind].has(key))
      .map(([, { record }]) => record as Records[K]);
  }

  /** Returns the latest version of a record, which may have changed since it was read. */
  latest<K extends Kind>(kind: K, record: Records[K]): Records[K] {
    return this.find(kind, keyOf(record)) ?? record;
  }

  /** Stores a record, and returns it as it is stored. A lease gets its price here, whatever has changed it. */
  put<K extends Kind>(kind: K, record: Records[K], event: EventType | null = null): Records[K] {
    const write = { kind, record, removed: false } as Write;
    const priced =
      write.kind === 'leases' ? { ...write, record: withPrice(this.state, write.record, event) } : write;
    this.write(priced, event);
    return priced.record as Records[K];
  }

  /** Stores an altered copy of a record as its next version. */
  revise<K extends Versioned>(kind: K, record: Records[K], event: EventType | null = null): Records[K] {
    const version = record.version + 1;
    const next = 'revisedAt' in record ? { ...record, version, revisedAt: this.now } : { ...record, version };
    return this.put(kind, next, event);
  }

  remove<K extends Kind>(kind: K, record: Records[K], event: EventType | null = null): void {
    this.write({ kind, record, removed: true } as Write, event);
  }

  /** Runs `work` as the scheduler, so that no event tells one project who set it off in another, or why. */
  asSystem<T>(work: () => T, ownReason: string | null = null): T {
    const { actor, reason } = this;
    this.actor = SYSTEM_ACTOR;
    this.reason = ownReason;
    try {
      return work();
    } finally {
      this.actor = actor;
      this.reason = reason;
    }
  }

  /** Returns the steps that the reconcilers have not seen yet. Each step is returned once. */
  takeUnsettled(): Step[] {
    const steps = this.steps.slice(this.settled);
    this.settled = this.steps.length;
    return steps;
  }

  savepoint(): number {
    return this.steps.length;
  }

  stepsSince(savepoint: number): Step[] {
    return this.steps.slice(savepoint);
  }

  /** Undoes every step since a savepoint. Without one, it undoes the whole draft. */
  rollBack(savepoint = 0): void {
    for (const { undo } of this.steps.splice(savepoint).reverse()) {
      this.state.apply(undo);
      this.state.seq--;
    }
    this.settled = Math.min(this.settled, savepoint);
  }

  private write(write: Write, event: EventType | null): void {
    const undo = this.state.apply(write);
    const vacated = event && vacatedBy(write, undo);
    const previous = event && previousTermsOf(write, undo);
    const { actor, reason, isByProgram, now: time } = this;
    const { users } = this.state.records;
    const notices = event && noticesOf({ event, time, actor, isByProgram, previous, users }, write, undo);
    const change: Change = {
      seq: this.nextSeq,
      time,
      actor,
      reason,
      event,
      vacated,
      previous,
      notices,
      ...write,
    };
    const savepoint = this.savepoint();
    if (this.state.journal.isOpen) this.state.journal.record(() => this.rollBack(savepoint));
    this.steps.push({ change, undo });
    this.state.seq++;
  }
}
