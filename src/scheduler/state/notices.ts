// Decides who is told of a change. Mail and the list of notices both read what is decided here.

import type { Change, Write } from '../../model/change.ts';
import type { EventType } from '../../model/event-types.ts';
import type { Holding } from '../../model/holding.ts';
import { isUnfinishedJob, type Job } from '../../model/job.ts';
import { assigneesOf, type Lease } from '../../model/lease.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import {
  addresseeOf,
  assignedPartsOf,
  GISTS,
  holdersPartOf,
  isFreshEvent,
  type LeasePart,
  type Notice,
  type NoticeKind,
  type StatusKind,
} from '../../model/notice.ts';
import { rolesOf, SYSTEM_ACTOR, type User } from '../../model/people.ts';
import { limitsBlocking, type WaitlistEntry, waiverOf } from '../../model/waitlist.ts';

/** What is known of a change beside its record. */
export interface Occasion extends Pick<Change, 'time' | 'actor' | 'previous'> {
  readonly event: EventType;
  /** True if the actor is a token of a project, and not of a person or an administrator. */
  readonly isByProgram: boolean;
  readonly users: ReadonlyMap<string, User>;
}

type Held = Pick<Holding, 'user' | 'project' | 'byProgram'>;

function tell(kind: NoticeKind, addressees: readonly string[]): Notice[] {
  return addressees.map((to) => ({ kind, to }));
}

/** Whether the holder made the change. A project's programs count as one holder, and so do administrators' tokens. */
function isByHolder({ actor, isByProgram }: Occasion, { user, byProgram }: Held): boolean {
  if (user !== null) return actor === user;
  return actor.startsWith('token:') && isByProgram === byProgram;
}

/** Returns the holder, unless they made the change themselves. */
function holderOf(occasion: Occasion, holding: Held): string[] {
  return isByHolder(occasion, holding) ? [] : [addresseeOf(holding)];
}

/** Returns the assignees who neither hold the lease nor made the change. */
function otherAssigneesOf({ actor }: Occasion, lease: Lease): string[] {
  return assigneesOf(lease).filter((name) => name !== actor && name !== lease.user);
}

/**
 * The statuses that each event may tell of. A degraded lease that loses another provider gets only
 * `lease.updated`, and that may be the first news for an assignee.
 */
const STATUSES_BY_EVENT: Partial<Record<EventType, readonly StatusKind[]>> = {
  'lease.active': ['ready'],
  'lease.expiring': ['ending', 'idle'],
  'lease.degraded': ['degraded'],
  'lease.updated': ['degraded', 'warning'],
};

function partsOf(lease: Lease): Map<string, LeasePart> {
  const holder: [string, LeasePart] = [addresseeOf(lease), holdersPartOf(lease)];
  return new Map([holder, ...assignedPartsOf(lease), holder]);
}

function statusNotices({ event, actor }: Occasion, lease: Lease, before: Lease | null): Notice[] {
  const kinds = STATUSES_BY_EVENT[event];
  if (!kinds || (event === 'lease.updated' && !lease.degraded && lease.warnings.length === 0)) return [];
  const known = before && !isFreshEvent(event) ? partsOf(before) : undefined;
  // Damage is stored with no event and announced by the next write, so a comparison would not show it.
  const isDamageNews = actor === SYSTEM_ACTOR && before?.warnings === lease.warnings;
  return [...partsOf(lease)].flatMap(([to, part]) =>
    kinds.flatMap((kind) => {
      const [gist, earlier] = [
        GISTS[kind](part),
        kind === 'degraded' && isDamageNews ? undefined : known?.get(to),
      ];
      return gist === null || (earlier && gist === GISTS[kind](earlier)) ? [] : { kind, to };
    }),
  );
}

function bookingNotices(occasion: Occasion, lease: Lease): Notice[] {
  // The waitlist tells of what it books, and a lease that starts at once tells its assignees that it is ready.
  const isForSomeone = occasion.actor !== SYSTEM_ACTOR && lease.user !== null;
  return [
    ...tell('booked', isForSomeone ? holderOf(occasion, lease) : []),
    ...tell('handed-out', lease.start > occasion.time ? otherAssigneesOf(occasion, lease) : []),
  ];
}

function editNotices(occasion: Occasion, lease: Lease, before: Lease): Notice[] {
  const { previous, actor } = occasion;
  if (!previous) return [];
  // The scheduler edits a lease only for an entry of the waitlist, which tells the holder.
  const holder = actor === SYSTEM_ACTOR ? [] : holderOf(occasion, lease);
  const [now, earlier] = [new Set(assigneesOf(lease)), new Set(previous.assignees ?? assigneesOf(lease))];
  const others = otherAssigneesOf(occasion, lease);
  const dropped = otherAssigneesOf(occasion, before).filter((name) => !now.has(name) && name !== lease.user);
  const isMoved = 'start' in previous || 'end' in previous;
  const bothHolders = 'user' in previous ? [before, lease].flatMap((each) => holderOf(occasion, each)) : [];
  return [
    ...tell('transferred', bothHolders),
    ...tell('moved', isMoved ? [...holder, ...others.filter((name) => earlier.has(name))] : []),
    ...tell(
      'handed-out',
      previous.assignees ? [...holder, ...others.filter((name) => !earlier.has(name))] : [],
    ),
    ...tell('taken-back', dropped),
  ];
}

function leaseHappenings(occasion: Occasion, lease: Lease, before: Lease | null): Notice[] {
  const { event, actor, previous } = occasion;
  if (event === 'lease.created') return bookingNotices(occasion, lease);
  if (!before || !isOpenLease(before)) return [];
  if (event === 'lease.updated') return editNotices(occasion, lease, before);
  const everyone = (): string[] => [...holderOf(occasion, lease), ...otherAssigneesOf(occasion, lease)];
  if (event === 'lease.moved' && previous?.start !== undefined) return tell('moved-up', everyone());
  if (event === 'lease.cancelled') return tell('cancelled', everyone());
  const isEnded = event === 'lease.ending' || event === 'lease.ended';
  return isEnded && actor !== SYSTEM_ACTOR ? tell('ended', everyone()) : [];
}

function jobNotices(occasion: Occasion, job: Job, before: Job | null): Notice[] {
  if (!job.notify || isUnfinishedJob(job) || !before) return [];
  return tell('job-ended', job.status === 'cancelled' ? holderOf(occasion, job) : [addresseeOf(job)]);
}

/** Returns the leads who may approve an entry. If there are none, it returns the administrators. */
function approversOf({ users, actor }: Occasion, entry: WaitlistEntry): string[] {
  const enabled = [...users.values()].filter(({ disabled }) => !disabled);
  const leads =
    waiverOf(limitsBlocking(entry)) === 'lead'
      ? enabled.filter(
          (user) =>
            rolesOf(user).projects[entry.project] === 'lead' &&
            user.name !== entry.askedBy &&
            user.name !== entry.user,
        )
      : [];
  const approvers = leads.length > 0 ? leads : enabled.filter((user) => rolesOf(user).admin);
  return approvers.flatMap(({ name }) => (name === actor ? [] : name));
}

const OUTCOMES: Partial<Record<EventType, NoticeKind>> = {
  'waitlist.approved': 'entry-approved',
  'waitlist.booked': 'entry-booked',
  'waitlist.declined': 'entry-declined',
  'waitlist.withdrawn': 'entry-withdrawn',
  'waitlist.lapsed': 'entry-lapsed',
};

function needsApprover(entry: WaitlistEntry, before: WaitlistEntry | null): boolean {
  if (entry.waitingFor !== 'approval') return false;
  return (
    before?.waitingFor !== 'approval' || waiverOf(limitsBlocking(before)) !== waiverOf(limitsBlocking(entry))
  );
}

function entryNotices(occasion: Occasion, entry: WaitlistEntry, before: WaitlistEntry | null): Notice[] {
  if (needsApprover(entry, before)) return tell('needs-approval', approversOf(occasion, entry));
  // An entry that is booked in its own reply has not waited, so it has no outcome to tell.
  const kind = before ? OUTCOMES[occasion.event] : entry.displaced !== null && 'displaced';
  return kind ? tell(kind, holderOf(occasion, entry)) : [];
}

function noticesByKind(occasion: Occasion, write: Write, undo: Write): Notice[] {
  const earlier = undo.removed ? null : undo.record;
  if (write.kind === 'jobs') return jobNotices(occasion, write.record, earlier as Job | null);
  if (write.kind === 'waitlist') return entryNotices(occasion, write.record, earlier as WaitlistEntry | null);
  if (write.kind !== 'leases') return [];
  const before = earlier as Lease | null;
  return [
    ...leaseHappenings(occasion, write.record, before),
    ...statusNotices(occasion, write.record, before),
  ];
}

/** Returns the notices of a write, or null if it concerns nobody. `undo` has the record as it was. */
export function noticesOf(occasion: Occasion, write: Write, undo: Write): Notice[] | null {
  const notices = noticesByKind(occasion, write, undo);
  return notices.length > 0 ? notices : null;
}
