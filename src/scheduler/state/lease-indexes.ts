import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import { SortedList } from '../../capacity/sorted-list.ts';
import { endOf, type Lease } from '../../model/lease.ts';

/** A reservation that names a group. */
interface Member extends Window {
  readonly leaseId: string;
  readonly index: number;
}

function compareMembers(a: Member, b: Member): number {
  return a.leaseId === b.leaseId ? a.index - b.index : a.leaseId < b.leaseId ? -1 : 1;
}

/** Finds the reservations of a project's group that overlap a window. */
export class Groups {
  private readonly members = new Map<string, IntervalTree<Member>>();

  overlapping(project: string, group: string, start: number, end: number): Member[] {
    return this.members.get(`${project} ${group}`)?.overlapping(start, end) ?? [];
  }

  index(lease: Lease, isIn: boolean): void {
    lease.reservations.forEach(({ group }, index) => {
      if (group === undefined) return;
      const key = `${lease.project} ${group}`;
      const tree = this.members.get(key) ?? new IntervalTree(compareMembers);
      const member = { start: lease.start, end: endOf(lease), leaseId: lease.id, index };
      if (isIn) tree.insert(member);
      else tree.remove(member);
      if (tree.size > 0) this.members.set(key, tree);
      else this.members.delete(key);
    });
  }
}

type Lists = Map<string, SortedList<Lease>>;

/** A holder is a person. With no `user`, it is a project's programs, or the administrators' tokens. */
export type Holder = Pick<Lease, 'user' | 'byProgram'>;

/** A user's name has no space, so it cannot equal either of the two fixed keys. */
function keyOf({ user, byProgram }: Holder): string {
  return user ?? (byProgram ? 'the programs' : 'the administrators');
}

function byStart(a: Lease, b: Lease): number {
  return a.start - b.start || a.serial - b.serial;
}

function toggle(lists: Lists, key: string, lease: Lease, isIn: boolean): void {
  const list = lists.get(key) ?? new SortedList(byStart);
  if (isIn) list.insert(lease);
  else list.remove(lease);
  if (list.first()) lists.set(key, list);
  else lists.delete(key);
}

/**
 * Returns the `most` earliest leases of several sorted lists. Once it has enough, it reads each list only up
 * to the latest start among them.
 */
function firstOf(lists: readonly (SortedList<Lease> | undefined)[], most: number): Lease[] {
  let first: Lease[] = [];
  for (const list of lists) {
    const lastStart = first[most - 1]?.start ?? Infinity;
    const more = list?.leading(most, ({ start }) => start <= lastStart) ?? [];
    if (more.length > 0) first = [...first, ...more].sort(byStart).slice(0, most);
  }
  return first;
}

/** Finds the unfinished leases of a holder or of an assignee, in order of start. */
export class Holders {
  private readonly byProject = new Map<string, Lists>();
  private readonly byAssignee: Lists = new Map();

  /**
   * Returns the `most` earliest leases in these projects, or in all if null. With `holder`, it returns only
   * theirs.
   */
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
    const lists = this.byProject.get(lease.project) ?? new Map();
    toggle(lists, keyOf(lease), lease, isIn);
    if (lists.size > 0) this.byProject.set(lease.project, lists);
    else this.byProject.delete(lease.project);
    if (!lease.reservations.some(({ assignTo }) => assignTo)) return;
    for (const user of new Set(lease.reservations.flatMap(({ assignTo = [] }) => assignTo)))
      toggle(this.byAssignee, user, lease, isIn);
  }
}
