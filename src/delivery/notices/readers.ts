// Who stands behind an addressee today, and which of their notices they may still read.

import type { Change } from '../../model/change.ts';
import { assigneesOf, type Lease } from '../../model/lease.ts';
import {
  addresseeOf,
  assignedPartsOf,
  holdersPartOf,
  type LeasePart,
  type NoticeKind,
  projectAddressedBy,
} from '../../model/notice.ts';
import { type Caller, roleIn, rolesOf } from '../../model/people.ts';
import { isOwnAssigneeJob } from '../../scheduler/access/assignees.ts';
import { personCaller } from '../../scheduler/access/callers.ts';
import { canSee, findProject } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';

export interface Reader {
  /** The addressee, as in `Notice.to`. */
  readonly to: string;
  /** Their rights decide what they may read. */
  readonly caller: Caller;
  readonly address: string | null;
  readonly timeZone: string | null;
}

/** Returns null for a user who is disabled, and for a user or project that is gone. */
export function readerOf(view: View, to: string): Reader | null {
  const name = projectAddressedBy(to);
  if (name === null) {
    const user = view.state.records.users.get(to);
    if (!user || user.disabled) return null;
    const caller = personCaller(user, rolesOf(user));
    return { to, caller, address: user.noticeEmail ?? user.email, timeZone: user.timeZone };
  }
  const project = findProject(view, name);
  const caller: Caller = { actor: to, user: null, admin: false, projects: { [name]: 'reader' } };
  return project ? { to, caller, address: project.email, timeZone: null } : null;
}

/** Returns what a reader has of a lease. A holder who has left its project has only the copies assigned to them. */
export function partOf({ to, caller }: Reader, lease: Lease): LeasePart | undefined {
  const isHolder = addresseeOf(lease) === to && canSee(caller, lease);
  return isHolder ? holdersPartOf(lease) : assignedPartsOf(lease).get(to);
}

/** A change that can have notices. */
export type NoticedChange = Change<'leases' | 'jobs' | 'waitlist'>;

/** One notice with its change. */
export interface Told {
  readonly kind: NoticeKind;
  readonly change: NoticedChange;
}

function mayRead({ to, caller }: Reader, { kind, change }: Told): boolean {
  if (kind === 'needs-approval') return roleIn(caller, change.record.project) === 'lead';
  if (canSee(caller, change.record)) return true;
  if (change.kind === 'jobs') return isOwnAssigneeJob(caller, change.record);
  return change.kind === 'leases' && (kind === 'taken-back' || assigneesOf(change.record).includes(to));
}

/** Returns a key for the earlier notice that this one makes needless, since it says the same and more. */
function replacedBy({ kind, change }: Told): string[] {
  if (change.kind !== 'waitlist') return [];
  if (kind === 'displaced') return [`cancelled ${change.record.displaced}`];
  return kind === 'entry-booked' ? [`entry-approved ${change.record.id}`] : [];
}

/** Returns the notices in some changes that are for a reader, in the order of the changes. */
export function toldTo(reader: Reader, changes: readonly Change[]): Told[] {
  const all = changes
    .flatMap((change) =>
      (change.notices ?? []).flatMap(({ kind, to }) =>
        to === reader.to ? { kind, change: change as NoticedChange } : [],
      ),
    )
    .filter((told) => mayRead(reader, told));
  const replaced = new Set(all.flatMap(replacedBy));
  return all.filter(({ kind, change }) => !replaced.has(`${kind} ${change.record.id}`));
}
