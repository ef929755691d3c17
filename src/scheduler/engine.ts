import type { Window } from '../capacity/interval-tree.ts';
import type { Write } from '../model/change.ts';
import { isWaiting, type Job } from '../model/job.ts';
import { allocationsOf, endOf } from '../model/lease.ts';
import { isClosing } from '../model/lease-status.ts';
import { SYSTEM_ACTOR } from '../model/people.ts';
import { dropVoidFeeds } from './commands/feeds.ts';
import { dropVoidInvites } from './commands/people/invites.ts';
import { dropVoidSessions } from './commands/people/sessions.ts';
import { advanceGrant } from './reconcilers/grants/reach.ts';
import { admitBlocked, holdersBehind, isClearing, syncGrants } from './reconcilers/grants/sync.ts';
import { healLeases } from './reconcilers/healing.ts';
import { leasesBehind, reviewInsides } from './reconcilers/inside/review.ts';
import { withOwnersFirst } from './reconcilers/jobs/claims/pass.ts';
import { passOverQueue } from './reconcilers/jobs/queue/pass.ts';
import { planReclaims } from './reconcilers/jobs/reclaim.ts';
import { endEmptySeries } from './reconcilers/series.ts';
import { leaseUsedBy, trackUse } from './reconcilers/usage.ts';
import type { Due } from './state/agenda.ts';
import { booksAlike } from './state/booking.ts';
import type { Draft, Step } from './state/draft.ts';
import type { Schedule } from './state/schedule.ts';
import { recordOf } from './state/state.ts';
import { advanceJob } from './transitions/job.ts';
import { advanceLease, startAwaiting } from './transitions/lease.ts';

/** Decides on a draft and gives its reply, or throws a `Refusal`. */
export type Command<T> = (draft: Draft) => T;

/** Runs one command and all that follows from it. If it throws, it has changed nothing. */
export function decide<T>(draft: Draft, command: Command<T>): T {
  const savepoint = draft.savepoint();
  try {
    const reply = command(draft);
    settle(draft);
    return reply;
  } catch (error) {
    draft.rollBack(savepoint);
    throw error;
  } finally {
    draft.actor = SYSTEM_ACTOR;
  }
}

/** Compares one record with what it should be by now. Running it again, or late, is harmless. */
function reconcile(draft: Draft, { kind, id }: Due): void {
  const { leases, jobs, grants, stints } = draft.state.records;
  const lease = kind === 'leases' && leases.get(id);
  const job = kind === 'jobs' && jobs.get(id);
  const grant = kind === 'grants' && grants.get(id);
  const interval = kind === 'stints' && stints.get(id);
  if (interval) draft.put('stints', { ...interval, keepUntil: null });
  if (grant) advanceGrant(draft, grant);
  if (lease) advanceLease(draft, lease);
  if (job) advanceJob(draft, job);
  if (job && job.lease !== null && job.earmark) reviewInsides(draft, [job.lease]);
  if (lease && lease.lentUntil !== null) reviewInsides(draft, [id]);
  if (kind !== 'cleanings' && kind !== 'maintenance' && kind !== 'invites') return;
  const over = draft.state.records[kind].get(id);
  if (over) draft.remove(kind, over);
}

/**
 * Does up to `limit` things that are due, in order, and returns the errors of those that failed, which
 * are bugs. They settle together, so that what ends this second is not lent until what starts has started.
 */
export function tick(draft: Draft, limit: number): unknown[] {
  const due = draft.state.agenda.dueBy(draft.now, limit);
  if (due.length === 0) return [];
  const attempt = (entries: Due[]): unknown[] => {
    try {
      decide(draft, () => {
        for (const entry of entries) reconcile(draft, entry);
      });
      return [];
    } catch (error) {
      return entries.length === 1 ? [error] : entries.flatMap((entry) => attempt([entry]));
    }
  };
  return attempt(due);
}

/** More rounds than any chain of consequences needs; reaching it means two rules undo each other. */
const MAX_ROUNDS = 1000;

function providersOf(write: Write): string[] {
  switch (write.kind) {
    case 'providers':
      return [write.record.name];
    case 'leases':
      return allocationsOf(write.record).map(({ provider }) => provider);
    case 'cleanings':
    case 'grants':
      return [write.record.allocation.provider];
    case 'maintenance':
      return [...write.record.providers];
    case 'jobs':
      return ((write.record.run ?? write.record.earmark)?.allocations ?? write.record.claim ?? []).map(
        ({ provider }) => provider,
      );
    default:
      return [];
  }
}

function windowOf(write: Write): Window {
  if (write.kind === 'leases') return { start: write.record.start, end: endOf(write.record) };
  return write.kind === 'cleanings' || write.kind === 'maintenance'
    ? write.record
    : { start: -Infinity, end: Infinity };
}

/** What has changed since each rule last looked. */
class Changed {
  /** Anything about these schedules. */
  readonly touched = new Set<Schedule>();
  /** The providers themselves, or their maintenance. */
  readonly altered = new Set<Schedule>();
  /** They may have room for a lease that they had not, within this window. */
  readonly unbooked = new Map<Schedule, Window>();
  /** They may have room for a job that they had not. */
  readonly freed = new Set<Schedule>();
  /** They have joined the queue, or left it without starting. */
  readonly queued = new Set<Job>();
  /** Something that the jobs inside these leases depend on. */
  readonly insides = new Set<string>();
  /** Something that the grants of these leases and jobs depend on. */
  readonly holders = new Set<string>();
  /** An earlier occupant has gone from these. */
  readonly cleared = new Set<Schedule>();
  /** A lease of each of these series has changed. */
  readonly series = new Set<string>();
  /** A project, user or token, which a session, an invite or a feed may rest on. */
  hasPeople = false;
  /** These leases may be using more or less than they were. */
  readonly used = new Set<string>();

  note(draft: Draft, step: Step): void {
    const { change, undo } = step;
    if (change.kind === 'stints') return;
    const usedLease = leaseUsedBy(draft, step);
    if (usedLease !== null) this.used.add(usedLease);
    const schedulesOf = (write: Write): Schedule[] =>
      providersOf(write).flatMap((name) => draft.state.inventory.find(name) ?? []);
    const before = undo.removed ? [] : schedulesOf(undo);
    const after = schedulesOf(change);
    this.hasPeople ||= change.kind === 'projects' || change.kind === 'users' || change.kind === 'tokens';
    const job = recordOf(change, 'jobs');
    if (job?.lease === null && !job.run && (isWaiting(job) || !recordOf(undo, 'jobs')?.run))
      this.queued.add(job);
    for (const id of holdersBehind(draft, change, undo, [...before, ...after])) this.holders.add(id);
    for (const id of leasesBehind(draft, change, [...before, ...after])) this.insides.add(id);
    for (const schedule of [...before, ...after]) {
      this.touched.add(schedule);
      for (const claimant of schedule.claimants.values()) this.queued.add(claimant.job);
    }
    if (change.kind === 'grants') {
      for (const schedule of isClearing(change, undo) ? before : []) {
        this.cleared.add(schedule);
        this.freed.add(schedule);
      }
      return;
    }
    const lease = recordOf(change, 'leases');
    const earlier = recordOf(undo, 'leases');
    const hasNewFailures = lease && earlier && lease.failures !== earlier.failures;
    if (change.kind === 'providers' || change.kind === 'maintenance' || hasNewFailures)
      for (const schedule of after) this.altered.add(schedule);
    if (lease?.series) this.series.add(lease.series);
    const goesOn = lease && !isClosing(lease) && draft.state.records.leases.has(lease.id);
    if (goesOn && earlier && booksAlike(lease, earlier)) return;
    for (const schedule of change.kind === 'providers' ? after : before) {
      this.freed.add(schedule);
      if (change.kind !== 'jobs') this.unbook(schedule, windowOf(undo));
    }
  }

  private unbook(schedule: Schedule, window: Window): void {
    const { start, end } = this.unbooked.get(schedule) ?? window;
    this.unbooked.set(schedule, { start: Math.min(start, window.start), end: Math.max(end, window.end) });
  }
}

function take<T>(set: Set<T>): T[] {
  const members = [...set];
  set.clear();
  return members;
}

/**
 * Draws the consequences of a draft's changes until there are none: leases are healed, then jobs are
 * reclaimed and leases started, and only what is left is lent. This happens in the command's own
 * transaction, so a crash leaves nothing owed but what the agenda lists.
 */
export function settle(draft: Draft): void {
  const changed = new Changed();
  draft.asSystem(() => {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      for (const step of draft.takeUnsettled()) changed.note(draft, step);
      if (changed.altered.size > 0 || changed.unbooked.size > 0) {
        healLeases(draft, take(changed.altered), changed.unbooked);
        changed.unbooked.clear();
      } else if (changed.holders.size > 0) {
        syncGrants(draft, take(changed.holders));
      } else if (changed.cleared.size > 0) {
        admitBlocked(draft, take(changed.cleared));
      } else if (changed.insides.size > 0) {
        reviewInsides(draft, take(changed.insides));
      } else if (changed.touched.size > 0) {
        const schedules = take(changed.touched);
        planReclaims(draft, schedules);
        startAwaiting(draft, schedules);
      } else if (changed.freed.size > 0 || changed.queued.size > 0) {
        const [freed, queued] = [take(changed.freed), take(changed.queued)];
        withOwnersFirst(draft, freed, queued, () =>
          passOverQueue(
            draft,
            freed,
            queued.map((job) => draft.latest('jobs', job)),
          ),
        );
      } else if (changed.series.size > 0) {
        endEmptySeries(draft, take(changed.series));
      } else if (changed.hasPeople) {
        changed.hasPeople = false;
        dropVoidSessions(draft);
        dropVoidInvites(draft);
        dropVoidFeeds(draft);
      } else if (changed.used.size > 0) {
        for (const id of take(changed.used)) trackUse(draft, id);
      } else return;
    }
    throw new Error('The consequences of a command did not settle');
  });
}
