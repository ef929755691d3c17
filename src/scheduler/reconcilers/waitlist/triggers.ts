// Says what each change means for the waitlist.
import type { Window } from '../../../capacity/interval-tree.ts';
import { endOf, type Lease, movesUp } from '../../../model/lease.ts';
import { rolesOf } from '../../../model/people.ts';
import { takesLeases } from '../../../model/provider.ts';
import type { Retry } from '../../../model/retry.ts';
import { isSame } from '../../../model/values/patch.ts';
import { earliestExit } from '../../preemption/readiness.ts';
import { haveSameBookings } from '../../state/booking.ts';
import type { Step, View } from '../../state/draft.ts';
import { windowOf } from '../../state/kinds.ts';
import type { Schedule } from '../../state/schedule.ts';
import { recordOf } from '../../state/state.ts';
import type { Opening } from './openings.ts';

/** Room that may have turned up, or the id of a waiter that must be tried whatever the counts say. */
export type Trigger = Opening | string;

const ALWAYS: Window = { start: -Infinity, end: Infinity };
const NOTHING_FREED = { providers: [], projects: [], hasLimitsChanged: false };

/** Returns the opening that an unfinished review had left to look at. */
export function openingLeftBy(resume: NonNullable<Retry['resume']>): Opening {
  const { start, hasLimitsChanged } = resume;
  return { start, end: endOf(resume), providers: null, projects: null, hasLimitsChanged };
}

function idsOf(records: readonly { readonly id: string }[]): string[] {
  return records.map(({ id }) => id);
}

/** A booking also keeps others off for a cleaning time, and so does the lease that would come before it. */
function bookingsFreed({ undo }: Step, freed: readonly Schedule[]): Opening[] {
  if (freed.length === 0) return [];
  const { start, end } = windowOf(undo);
  const cleaning = freed.reduce((most, { provider }) => Math.max(most, provider.cleaningSeconds), 0);
  const projects = undo.kind === 'leases' ? [undo.record.project] : [];
  return [{ ...NOTHING_FREED, start: start - cleaning, end: end + cleaning, providers: freed, projects }];
}

function leaseChanged({ state }: View, lease: Lease, earlier: Lease | undefined): Trigger[] {
  const isAltered =
    !earlier ||
    earlier.status !== lease.status ||
    earlier.user !== lease.user ||
    !haveSameBookings(lease, earlier);
  const hasNewTerms = lease.moveUpSeconds !== earlier?.moveUpSeconds || lease.notBefore !== earlier.notBefore;
  const triggers: Trigger[] = isAltered ? idsOf(state.waiters.changesTo(lease.id)) : [];
  if (movesUp(lease) && (isAltered || hasNewTerms)) triggers.push(lease.id);
  if (earlier && earlier.user !== lease.user)
    triggers.push({ ...NOTHING_FREED, start: lease.start, end: endOf(lease), projects: [lease.project] });
  return triggers;
}

function consequencesOf(view: View, step: Step, freed: readonly Schedule[]): Trigger[] {
  const { change, undo } = step;
  const { waiters, records } = view.state;
  switch (change.kind) {
    case 'leases':
      return [...bookingsFreed(step, freed), ...leaseChanged(view, change.record, recordOf(undo, 'leases'))];
    case 'cleanings':
    case 'maintenance':
      return bookingsFreed(step, freed);
    case 'jobs': {
      // A job is in the way only of a lease that would end before the job could be made to leave.
      const job = recordOf(undo, 'jobs');
      if (!job?.run || isSame(job.run.allocations, change.record.run?.allocations)) return [];
      return [{ ...NOTHING_FREED, start: view.now, end: earliestExit(job, view.now) + 1 }];
    }
    case 'providers': {
      const [provider, earlier] = [change.record, recordOf(undo, 'providers')];
      if (change.removed || !takesLeases(provider)) return [];
      const hasLimitsChanged = provider.owner !== earlier?.owner || !isSame(provider.labels, earlier.labels);
      // A provider that no waiter wants can still take a pending lease off one that is wanted.
      return [{ ...ALWAYS, providers: null, projects: hasLimitsChanged ? null : [], hasLimitsChanged }];
    }
    case 'projects': {
      const { name, limits } = change.record;
      if (change.removed)
        return idsOf([...records.waitlist.values()].filter(({ project }) => project === name));
      if (isSame(limits, recordOf(undo, 'projects')?.limits ?? [])) return [];
      return [{ ...ALWAYS, providers: [], projects: [name], hasLimitsChanged: true }];
    }
    case 'settings':
      return change.record.name === 'limits'
        ? [{ ...ALWAYS, providers: [], projects: null, hasLimitsChanged: true }]
        : [];
    case 'users': {
      const [user, earlier] = [change.record, recordOf(undo, 'users') ?? change.record];
      const [has, had] = [rolesOf(user), rolesOf(earlier)];
      const isAltered = has.admin !== had.admin || !isSame(has.projects, had.projects);
      return change.removed || user.disabled || isAltered ? idsOf(waiters.entriesOf(user.name)) : [];
    }
    case 'waitlist': {
      const at = change.record.retry?.at ?? Infinity;
      return at <= view.now && at !== recordOf(undo, 'waitlist')?.retry?.at ? [change.record.id] : [];
    }
    default:
      return [];
  }
}

/** Returns what the waitlist must look at after a change. `freed` are the schedules that the change has left. */
export function triggersOf(view: View, step: Step, freed: readonly Schedule[]): Trigger[] {
  const { waiters } = view.state;
  if (waiters.size === 0) return [];
  const triggers = consequencesOf(view, step, freed);
  // If the record at which a review stopped waits no more, the review begins again.
  const earlier = recordOf(step.undo, 'waitlist') ?? recordOf(step.undo, 'leases');
  if (earlier?.retry?.resume && !waiters.find(earlier.id)) triggers.push(openingLeftBy(earlier.retry.resume));
  return triggers.filter((trigger) => typeof trigger === 'string' || trigger.end > view.now);
}
