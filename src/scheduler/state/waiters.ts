// Indexes what waits for room, so that freed capacity finds the few records that it could help.
import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import { SortedList } from '../../capacity/sorted-list.ts';
import { endOf, type Lease, movesUp } from '../../model/lease.ts';
import { copiesOf, type ReservationSpec } from '../../model/reservation.ts';
import { retryTimeOf } from '../../model/retry.ts';
import { parseSelector, type Selector } from '../../model/values/selectors.ts';
import type { WaitlistEntry } from '../../model/waitlist.ts';

/** The least that one reservation of a waiter needs. Waiters with the same `key` are counted alike. */
export interface LeastNeed {
  readonly key: string;
  readonly spec: ReservationSpec;
  readonly copies: number;
}

/** A waiter is a waiting entry, or a pending lease with `moveUp`. */
export type Waiter = (
  | {
      readonly kind: 'waitlist';
      readonly record: WaitlistEntry;
      /** These three are kept here, so that counting a position does not read thousands of records. */
      readonly serial: number;
      readonly turnTaker: string;
      readonly selectors: string;
    }
  | { readonly kind: 'leases'; readonly record: Lease }
) & {
  /** The starts that would do, both included. */
  readonly firstStart: number;
  readonly lastStart: number;
  readonly seconds: number;
  /** It is empty if counting cannot tell when the waiter may fit. */
  readonly needs: readonly LeastNeed[];
};

export type EntryWaiter = Extract<Waiter, { kind: 'waitlist' }>;

/** A waiter under one window. `index` tells two needs of one waiter apart. */
interface Item extends Window {
  readonly waiter: Waiter;
  readonly index: number;
}

function compareItems(a: Item, b: Item): number {
  const [first, second] = [a.waiter.record.id, b.waiter.record.id];
  return first === second ? a.index - b.index : first < second ? -1 : 1;
}

function leastNeedOf({ where, resources, proportional, numa }: ReservationSpec, copies: number): LeastNeed {
  const key = JSON.stringify([where, resources && Object.entries(resources).sort(), proportional, numa]);
  return { key, spec: { count: 1, where, resources, proportional, numa }, copies };
}

export function entryWaiter(record: WaitlistEntry): EntryWaiter {
  const { start, isEarliest, lastChance, change, blockedBy, reservations } = record;
  // A change would be counted against its own lease, and no room helps a window that a limit refuses.
  const isCounted = change === null && (isEarliest || blockedBy.length === 0);
  return {
    kind: 'waitlist',
    record,
    turnTaker: turnTakerOf(record),
    serial: record.serial,
    selectors: JSON.stringify(reservations.map(({ where }) => where)),
    firstStart: start,
    lastStart: isEarliest ? (lastChance ?? Infinity) : start,
    seconds: endOf(record) - start,
    needs: (isCounted ? reservations : []).map((spec) =>
      leastNeedOf(spec, (spec.minCount ?? spec.count) * (spec.standby ? 2 : 1)),
    ),
  };
}

export function leaseWaiter(record: Lease): Waiter {
  return {
    kind: 'leases',
    record,
    firstStart: record.notBefore ?? record.createdAt,
    lastStart: record.start - 1,
    seconds: endOf(record) - record.start,
    needs: record.reservations.map((reservation) => leastNeedOf(reservation, copiesOf(reservation))),
  };
}

/** Returns the window from a waiter's first start to its last end. */
export function rangeOf({ firstStart, lastStart, seconds }: Waiter): Window {
  return { start: firstStart, end: lastStart + seconds };
}

function toggle<T>(set: { insert(item: T): void; remove(item: T): void }, item: T, isIn: boolean): void {
  if (isIn) set.insert(item);
  else set.remove(item);
}

function compareNumbers(a: number, b: number): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** The waiters of one kind that need as many copies of the same thing. */
export class NeedGroup {
  readonly kind: Waiter['kind'];
  readonly need: LeastNeed;
  /** Each waiter under the starts that would do. */
  readonly starts = new IntervalTree<Item>(compareItems);
  readonly countByProject = new Map<string, number>();
  private readonly byLength = new SortedList<Item>(
    (a, b) => compareNumbers(a.waiter.seconds, b.waiter.seconds) || compareItems(a, b),
  );

  constructor(kind: Waiter['kind'], need: LeastNeed) {
    this.kind = kind;
    this.need = need;
  }

  get shortest(): number {
    return this.byLength.first()?.waiter.seconds ?? 0;
  }

  get longest(): number {
    return this.byLength.last()?.waiter.seconds ?? 0;
  }

  index(waiter: Waiter, index: number, isIn: boolean): void {
    const item = { start: waiter.firstStart, end: waiter.lastStart + 1, waiter, index };
    toggle(this.starts, item, isIn);
    toggle(this.byLength, item, isIn);
    const { project } = waiter.record;
    const count = (this.countByProject.get(project) ?? 0) + (isIn ? 1 : -1);
    if (count > 0) this.countByProject.set(project, count);
    else this.countByProject.delete(project);
  }
}

/** The groups that share a selector, which is then tested once against a freed provider. */
interface SelectorGroups {
  readonly selector: Selector;
  readonly groups: Map<string, NeedGroup>;
}

type EntryLists = Map<string, SortedList<WaitlistEntry>>;

function toggleEntry(lists: EntryLists, key: string, entry: WaitlistEntry, isIn: boolean): void {
  const list = lists.get(key) ?? new SortedList<WaitlistEntry>((a, b) => a.serial - b.serial);
  toggle(list, entry, isIn);
  if (list.first()) lists.set(key, list);
  else lists.delete(key);
}

/** Turns go to a person, or to all of a project's programs as one. A user's name has no space. */
export function turnTakerOf({ user, project }: Pick<WaitlistEntry, 'user' | 'project'>): string {
  return user ?? `project ${project}`;
}

export class Waiters {
  readonly bySelector = new Map<string, SelectorGroups>();
  /** The waiters at which a review stopped. There is at most one. */
  readonly resuming = new Set<Waiter>();
  private readonly byId = new Map<string, Waiter>();
  private readonly countByProject = new Map<string, number>();
  private readonly byTurnTaker: EntryLists = new Map();
  private readonly lastTurns = new Map<string, number>();
  private readonly byLease: EntryLists = new Map();
  /** The waiters that have a `watch`, by its scope and then by project. The site's are under one key. */
  private readonly watchers = {
    site: new Map<string, IntervalTree<Item>>(),
    project: new Map<string, IntervalTree<Item>>(),
    limits: new Map<string, IntervalTree<Item>>(),
  };
  private readonly timed = new SortedList<Item>((a, b) => a.start - b.start || compareItems(a, b));

  get size(): number {
    return this.byId.size;
  }

  all(): Iterable<Waiter> {
    return this.byId.values();
  }

  find(id: string): Waiter | undefined {
    return this.byId.get(id);
  }

  entryCount(project: string): number {
    return this.countByProject.get(project) ?? 0;
  }

  /** Returns the oldest waiting entry of a person, or of a project's programs. */
  oldestOf(turnTaker: string): WaitlistEntry | undefined {
    return this.byTurnTaker.get(turnTaker)?.first();
  }

  entriesOf(turnTaker: string): WaitlistEntry[] {
    return this.byTurnTaker.get(turnTaker)?.leading(Infinity, () => true) ?? [];
  }

  changesTo(lease: string): WaitlistEntry[] {
    return this.byLease.get(lease)?.leading(Infinity, () => true) ?? [];
  }

  /**
   * Returns the number by which an entry is sorted, before its serial. A turn sends all its taker's other
   * entries behind those that are waiting at the time.
   */
  placeOf({ serial, turnTaker }: EntryWaiter): number {
    return Math.max(serial, this.lastTurns.get(turnTaker) ?? 0);
  }

  /** Returns the waiters whose watch overlaps a window. Null stands for every project. */
  watching(scope: keyof Waiters['watchers'], projects: Iterable<string> | null, window: Window): Waiter[] {
    const trees = this.watchers[scope];
    return [...(projects ?? trees.keys())].flatMap(
      (project) =>
        trees
          .get(project)
          ?.overlapping(window.start, window.end)
          .map(({ waiter }) => waiter) ?? [],
    );
  }

  /** Returns the waiters that the clock has made due for another try. */
  dueBy(now: number): Waiter[] {
    return this.timed.leading(Infinity, ({ start }) => start <= now).map(({ waiter }) => waiter);
  }

  indexEntry(entry: WaitlistEntry, isIn: boolean): void {
    this.countByProject.set(entry.project, this.entryCount(entry.project) + (isIn ? 1 : -1));
    const turnTaker = turnTakerOf(entry);
    toggleEntry(this.byTurnTaker, turnTaker, entry, isIn);
    const lastTurn = this.oldestOf(turnTaker)?.lastTurn;
    if (lastTurn) this.lastTurns.set(turnTaker, lastTurn);
    else this.lastTurns.delete(turnTaker);
    if (entry.lease !== null) toggleEntry(this.byLease, entry.lease, entry, isIn);
    this.index(this.byId.get(entry.id) ?? entryWaiter(entry), isIn);
  }

  indexLease(lease: Lease, isIn: boolean): void {
    if (movesUp(lease)) this.index(this.byId.get(lease.id) ?? leaseWaiter(lease), isIn);
  }

  private index(waiter: Waiter, isIn: boolean): void {
    const { id, project, retry } = waiter.record;
    if (isIn) this.byId.set(id, waiter);
    else this.byId.delete(id);
    for (const [index, need] of waiter.needs.entries()) this.indexNeed(waiter, need, index, isIn);
    if (retry?.resume && isIn) this.resuming.add(waiter);
    else this.resuming.delete(waiter);
    const time = retryTimeOf(retry);
    if (time < Infinity) toggle(this.timed, { start: time, end: time, waiter, index: 0 }, isIn);
    if (!retry?.watch) return;
    const { scope, start } = retry.watch;
    const [trees, key] = [this.watchers[scope], scope === 'site' ? '' : project];
    const tree = trees.get(key) ?? new IntervalTree(compareItems);
    toggle(tree, { start, end: endOf(retry.watch), waiter, index: 0 }, isIn);
    if (tree.size > 0) trees.set(key, tree);
    else trees.delete(key);
  }

  private indexNeed(waiter: Waiter, need: LeastNeed, index: number, isIn: boolean): void {
    const { where = '' } = need.spec;
    const alike = this.bySelector.get(where) ?? { selector: parseSelector(where), groups: new Map() };
    const key = `${waiter.kind} ${need.copies} ${need.key}`;
    const group: NeedGroup = alike.groups.get(key) ?? new NeedGroup(waiter.kind, need);
    group.index(waiter, index, isIn);
    if (group.starts.size > 0) alike.groups.set(key, group);
    else alike.groups.delete(key);
    if (alike.groups.size > 0) this.bySelector.set(where, alike);
    else this.bySelector.delete(where);
  }
}
