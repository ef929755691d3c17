import type { Window } from '../../capacity/interval-tree.ts';
import type { Write } from '../../model/change.ts';
import { isWaiting, type Job } from '../../model/job.ts';
import { isClosing } from '../../model/lease-status.ts';
import { haveSameBookings } from '../state/booking.ts';
import type { Draft, Step } from '../state/draft.ts';
import { providersOf, windowOf } from '../state/kinds.ts';
import { Schedule } from '../state/schedule.ts';
import { recordOf } from '../state/state.ts';
import { Budget, quickBudgetOf } from '../state/work.ts';
import { advanceIfDue, startAwaiting } from '../transitions/lease.ts';
import { leaseUsedBy, trackUse } from '../transitions/usage.ts';
import { removeInvalidCredentials } from './credentials.ts';
import { admitBlockedGrants, holdingsAffectedBy, isClearing, syncGrants } from './grants.ts';
import { healLeases } from './healing.ts';
import { scheduleJobs } from './jobs/claims/pass.ts';
import { leasesToReview, reviewInsideJobs } from './jobs/inside/review.ts';
import { planReclaims } from './jobs/reclaim.ts';
import { endEmptySeries } from './series.ts';
import { leaveFailedTeardowns } from './teardowns.ts';
import { reviewWaitlist } from './waitlist/review.ts';
import { type Trigger, triggersOf } from './waitlist/triggers.ts';
import { holdingsToWarn, updateWarnings } from './warnings.ts';

/** No chain of consequences needs this many rounds. Reaching it means that two reconcilers undo each other. */
const MAX_ROUNDS = 1000;

/** One change of a draft, with the schedules that it concerns. */
interface Observed extends Step {
  /** The schedules that the record is on after the change. */
  readonly after: readonly Schedule[];
  /** The schedules that the record was on before the change, or is on after it. */
  readonly touched: readonly Schedule[];
  /** The schedules that may have free capacity which they did not have before. */
  readonly freed: readonly Schedule[];
}

/** A rule that brings part of the state in line after a change. An `Item` is something for it to look at. */
interface Reconciler<Item> {
  /** Returns the items that a change may have put out of date. */
  observe(draft: Draft, observed: Observed): readonly Item[];
  /**
   * Brings those items up to date. Each is given once, in the order in which it was first observed. `budget`
   * lasts for all the rounds of one `settle`.
   */
  run(draft: Draft, items: Item[], budget: Budget): void;
}

/** A provider that healing must look at: it was changed itself, or a window of it was freed. */
interface HealingCause {
  readonly schedule: Schedule;
  readonly freedWindow: Window | null;
}

/** Marks the allocations that a provider can no longer serve, and repairs their leases. */
const healing: Reconciler<HealingCause> = {
  observe(_draft, { change, undo, after, freed }) {
    const [lease, earlier] = [recordOf(change, 'leases'), recordOf(undo, 'leases')];
    const hasNewFailures = lease && earlier && lease.failures !== earlier.failures;
    const isAltered = change.kind === 'providers' || change.kind === 'maintenance' || hasNewFailures;
    const causes: HealingCause[] = isAltered
      ? after.map((schedule) => ({ schedule, freedWindow: null }))
      : [];
    if (change.kind !== 'jobs' && change.kind !== 'grants')
      for (const schedule of freed) causes.push({ schedule, freedWindow: windowOf(undo) });
    return causes;
  },
  run(draft, causes) {
    const altered = new Set<Schedule>();
    const freed = new Map<Schedule, Window>();
    for (const { schedule, freedWindow: window } of causes) {
      if (!window) altered.add(schedule);
      else {
        const { start, end } = freed.get(schedule) ?? window;
        freed.set(schedule, { start: Math.min(start, window.start), end: Math.max(end, window.end) });
      }
    }
    healLeases(draft, [...altered], freed);
  },
};

/** Offers freed room to the entries of the waitlist, and then to the leases that move up. */
const waitlist: Reconciler<Trigger> = {
  observe: (draft, step) => triggersOf(draft, step, step.freed),
  run: reviewWaitlist,
};

/** Starts a lease that the waitlist has booked, or that has moved up, for this very second. */
const dueLeases: Reconciler<string> = {
  observe({ now }, { change, undo }) {
    if (change.event === 'waitlist.booked') return [recordOf(change, 'waitlist')?.lease ?? []].flat();
    const lease = change.event === 'lease.moved' ? recordOf(change, 'leases') : undefined;
    return lease?.start === now && recordOf(undo, 'leases')?.start !== now ? [lease.id] : [];
  },
  run(draft, ids) {
    for (const id of ids) {
      const lease = draft.state.records.leases.get(id);
      if (lease) advanceIfDue(draft, lease);
    }
  },
};

/** Makes the grants of leases and jobs match their allocations. */
const grants: Reconciler<string> = {
  observe: (draft, { change, undo, touched }) => holdingsAffectedBy(draft, change, undo, touched),
  run: (draft, ids) => syncGrants(draft, ids),
};

/** Lets a grant onto its provider once the earlier occupant has been reported absent. */
const blockedGrants: Reconciler<Schedule> = {
  observe: (_draft, { change, freed }) => (change.kind === 'grants' ? freed : []),
  run: admitBlockedGrants,
};

/** Moves the leases that wait for a teardown that has failed. */
const failedTeardowns: Reconciler<'all'> = {
  observe({ state }, { change, freed }) {
    if (state.grants.withFailedTeardown.size === 0) return [];
    const grant = recordOf(change, 'grants');
    return freed.length > 0 || grant?.isBlocked || grant?.hasTeardownFailed ? ['all'] : [];
  },
  run: leaveFailedTeardowns,
};

/** Starts and stops the jobs inside leases, and watches those leases for idleness. */
const insideJobs: Reconciler<string> = {
  observe: (draft, { change, touched }) => leasesToReview(draft, change, touched),
  run: reviewInsideJobs,
};

/** Gives notice to the jobs that are in a lease's way, and starts the leases that are clear. */
const reclaim: Reconciler<Schedule> = {
  observe: (_draft, { touched }) => touched,
  run(draft, schedules) {
    planReclaims(draft, schedules);
    startAwaiting(draft, schedules);
  },
};

/** Lends what is left to waiting jobs. Its items are freed schedules, and jobs that joined or left the queue. */
const jobQueue: Reconciler<Schedule | Job> = {
  observe({ state }, { change, undo, touched, freed }) {
    // A new booking can put off a head's opening, and other jobs may then use what was kept for it.
    const isBooked = undo.removed && (change.kind === 'leases' || change.kind === 'maintenance');
    const items: (Schedule | Job)[] = [...(isBooked && state.waiting.size > 1 ? touched : freed)];
    const job = recordOf(change, 'jobs');
    if (job?.lease === null && !job.run && (isWaiting(job) || !recordOf(undo, 'jobs')?.run)) items.push(job);
    // The place that was kept for a job's move is free for others once its run is over.
    const kept = job?.run ? [] : (recordOf(undo, 'jobs')?.run?.movesTo ?? []);
    items.push(...kept.flatMap(({ provider }) => state.inventory.find(provider) ?? []));
    for (const schedule of touched) for (const claim of schedule.claims.values()) items.push(claim.job);
    return items;
  },
  run(draft, items) {
    const freed = items.filter((item) => item instanceof Schedule);
    const queued = items.filter((item): item is Job => !(item instanceof Schedule));
    scheduleJobs(draft, freed, queued);
  },
};

/** Tells the holders of leases and jobs about trouble on their providers. */
const warnings: Reconciler<string> = {
  observe: (draft, step) => holdingsToWarn(draft, step, step.touched),
  run: updateWarnings,
};

/** Ends a series once its last lease is over. */
const series: Reconciler<string> = {
  observe(_draft, { change }) {
    const id = recordOf(change, 'leases')?.series;
    return id ? [id] : [];
  },
  run: endEmptySeries,
};

/** Removes the sessions, invites and feeds whose project, user or token no longer allows them. */
const credentials: Reconciler<'all'> = {
  observe(_draft, { change: { kind, removed } }) {
    // A project's record changes whenever one of its jobs starts, and only its removal matters here.
    return kind === 'users' || kind === 'tokens' || (kind === 'projects' && removed) ? ['all'] : [];
  },
  run: removeInvalidCredentials,
};

/** Records how much of each lease is in use. */
const usage: Reconciler<string> = {
  observe(draft, step) {
    const id = leaseUsedBy(draft, step);
    return id === null ? [] : [id];
  },
  run(draft, leaseIds) {
    for (const id of leaseIds) trackUse(draft, id);
  },
};

/** A reconciler runs only when all those before it have nothing left to do. */
const RECONCILERS: readonly Reconciler<unknown>[] = [
  healing,
  waitlist,
  grants,
  blockedGrants,
  failedTeardowns,
  insideJobs,
  reclaim,
  dueLeases,
  jobQueue,
  warnings,
  series,
  credentials,
  usage,
];

/** Whether a change leaves all that its record held in place, so that it frees nothing. */
function keepsItsCapacity({ state }: Draft, { change, undo }: Step): boolean {
  if (change.kind === 'grants') return !isClearing(change, undo);
  const [lease, earlier] = [recordOf(change, 'leases'), recordOf(undo, 'leases')];
  if (!lease || !earlier) return false;
  return !isClosing(lease) && state.records.leases.has(lease.id) && haveSameBookings(lease, earlier);
}

function observed(draft: Draft, step: Step): Observed {
  const { change, undo } = step;
  const schedulesOf = (write: Write): Schedule[] =>
    providersOf(write).flatMap((name) => draft.state.inventory.find(name) ?? []);
  const before = undo.removed ? [] : schedulesOf(undo);
  const after = schedulesOf(change);
  const freed = change.kind === 'providers' ? after : keepsItsCapacity(draft, step) ? [] : before;
  return { change, undo, after, touched: before.concat(after), freed };
}

/**
 * Runs the reconcilers until a draft's changes have no more consequences. This happens in the command's
 * own transaction, so a crash leaves nothing owed but what the agenda lists.
 *
 * The engine calls it after every command. A command whose reply shows the consequences calls it first, and
 * the engine's call then returns at once.
 */
export function settle(draft: Draft): void {
  if (draft.isSettled) return;
  const queues = RECONCILERS.map((reconciler) => ({ reconciler, pending: new Set<unknown>() }));
  const budget = new Budget(quickBudgetOf(draft));
  draft.asSystem(() => {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      for (const step of draft.takeUnsettled()) {
        const change = observed(draft, step);
        for (const { reconciler, pending } of queues)
          for (const item of reconciler.observe(draft, change)) pending.add(item);
      }
      const next = queues.find(({ pending }) => pending.size > 0);
      if (!next) return;
      const items = [...next.pending];
      next.pending.clear();
      next.reconciler.run(draft, items, budget);
    }
    throw new Error('The consequences of a command did not settle');
  });
}
