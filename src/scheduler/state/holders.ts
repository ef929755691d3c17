import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import type { Lease } from '../../model/lease.ts';

interface Entry extends Window {
  readonly lease: Lease;
}

type Lists = Map<string, IntervalTree<Entry>>;

/** A person, or with no `user` a project's programs or the administrators' tokens. */
export type Holder = Pick<Lease, 'user' | 'byProgram'>;

/** No user's name has a space. */
function keyOf({ user, byProgram }: Holder): string {
  return user ?? (byProgram ? 'the programs' : 'the administrators');
}

function compareEntries(a: Entry, b: Entry): number {
  return a.start - b.start || a.lease.serial - b.lease.serial;
}

function toggle(lists: Lists, key: string, entry: Entry, isIn: boolean): void {
  const list = lists.get(key) ?? new IntervalTree(compareEntries);
  if (isIn) list.insert(entry);
  else list.remove(entry);
  if (list.size > 0) lists.set(key, list);
  else lists.delete(key);
}

/** Once there are enough, a list is read only up to the last start among them. */
function firstOf(lists: readonly (IntervalTree<Entry> | undefined)[], most: number): Lease[] {
  let first: Entry[] = [];
  for (const list of lists) {
    const more = list?.overlapping(-Infinity, first[most - 1]?.end ?? Infinity, most) ?? [];
    if (more.length > 0) first = [...first, ...more].sort(compareEntries).slice(0, most);
  }
  return first.map(({ lease }) => lease);
}

/** The unfinished leases of each holder in each project, and of each assignee, in order of start. */
export class Holders {
  private readonly byProject = new Map<string, Lists>();
  private readonly byAssignee: Lists = new Map();

  /** The first `most` in these projects (null is all), of one holder or of any. */
  firstHeld(projects: readonly string[] | null, holder: Holder | undefined, most: number): Lease[] {
    const chosen = (projects ?? [...this.byProject.keys()]).flatMap((project) => {
      const lists = this.byProject.get(project);
      return holder ? lists?.get(keyOf(holder)) : [...(lists?.values() ?? [])];
    });
    return firstOf(chosen, most);
  }

  firstAssigned(user: string, most: number): Lease[] {
    return firstOf([this.byAssignee.get(user)], most);
  }

  index(lease: Lease, isIn: boolean): void {
    const entry = { start: lease.start, end: lease.start + 1, lease };
    const lists = this.byProject.get(lease.project) ?? new Map();
    toggle(lists, keyOf(lease), entry, isIn);
    if (lists.size > 0) this.byProject.set(lease.project, lists);
    else this.byProject.delete(lease.project);
    if (!lease.reservations.some(({ assignTo }) => assignTo)) return;
    for (const user of new Set(lease.reservations.flatMap(({ assignTo = [] }) => assignTo)))
      toggle(this.byAssignee, user, entry, isIn);
  }
}
