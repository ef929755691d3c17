import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import { endOf, type Lease } from '../../model/lease.ts';

/** A reservation that names a group. */
interface Member extends Window {
  readonly leaseId: string;
  readonly index: number;
}

function compareMembers(a: Member, b: Member): number {
  return a.leaseId === b.leaseId ? a.index - b.index : a.leaseId < b.leaseId ? -1 : 1;
}

/** The reservations of each project's groups, by window. */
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
