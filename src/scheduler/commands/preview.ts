// Tries a command out, and says what it would do to the leases and jobs.

import type { Allocation } from '../../model/allocation.ts';
import { type Change, keyOf, type Records, type Write } from '../../model/change.ts';
import type { Holding } from '../../model/holding.ts';
import { isUnfinishedJob, type Job, type Run } from '../../model/job.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { type Caller, rolesOf, type User } from '../../model/people.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import type { JobEffect, LeaseEffect, Preview } from '../../model/wire/preview.ts';
import { personCaller } from '../access/callers.ts';
import { canChange, requireAdmin } from '../access/rights.ts';
import { settle } from '../reconcilers/settle.ts';
import { jobStopsAt } from '../state/agenda.ts';
import { Draft, type Step, type View } from '../state/draft.ts';

/** Returns each record of a kind that the steps changed, as it was before the first of them. */
function changedRecords<K extends 'leases' | 'jobs' | 'users'>(
  steps: readonly Step[],
  kind: K,
): Records[K][] {
  const first = new Map<string, Write>();
  for (const { undo } of steps) {
    if (undo.kind === kind && !first.has(keyOf(undo.record))) first.set(keyOf(undo.record), undo);
  }
  return [...first.values()].flatMap((undo) => (undo.removed ? [] : (undo.record as Records[K])));
}

function effectOnLease(before: Lease, after: Lease): LeaseEffect | undefined {
  if (!isOpenLease(after)) return isOpenLease(before) ? 'released' : undefined;
  if (after.user !== before.user) return 'orphaned';
  const [was, is] = [allocationsOf(before), allocationsOf(after)];
  const placeOf = ({ provider, items }: Allocation): string => JSON.stringify([provider, items]);
  const wasBroken = new Set(was.filter(({ broken }) => broken).map(placeOf));
  if (is.some((each) => each.broken && !wasBroken.has(placeOf(each)))) return 'degraded';
  if (!isSame(was.map(placeOf).sort(), is.map(placeOf).sort())) return 'moved';
  return before.degraded && !after.degraded ? 'restored' : undefined;
}

function effectOnJob(before: Job, after: Job): JobEffect | undefined {
  if (before.run && after.reclaims > before.reclaims) return 'reclaimed';
  if (!isUnfinishedJob(after)) return 'ended';
  if (!before.run || !after.run) return undefined;
  const leavesAt = ({ deadline, expectedUntil }: Run): number =>
    Math.min(deadline ?? expectedUntil ?? Infinity, jobStopsAt(before));
  return leavesAt(after.run) < leavesAt(before.run) ? 'shortened' : undefined;
}

/** Returns a test for the holdings whose holder could change them before the steps, and no longer can. */
function orphanTest(draft: Draft, steps: readonly Step[]): ((holding: Holding) => boolean) | undefined {
  const users = new Map(changedRecords(steps, 'users').map((user) => [user.name, user]));
  const mayChange = (user: User | undefined, holding: Holding): boolean =>
    user !== undefined && canChange(personCaller(user, rolesOf(user)), holding);
  if (users.size === 0) return undefined;
  return (holding) =>
    mayChange(users.get(holding.user ?? ''), holding) &&
    !mayChange(draft.state.records.users.get(holding.user ?? ''), holding);
}

function providersChangedBy(change: Change): readonly string[] {
  if (change.kind === 'providers') return [change.record.name];
  return change.kind === 'maintenance' ? change.record.providers : [];
}

function previewOf(draft: Draft): Preview {
  const steps = draft.stepsSince(0);
  // `draft.find` searches the steps for a finished record, which is too slow to do for each of thousands.
  const latest = new Map(
    steps.map(({ change }) => [`${change.kind} ${keyOf(change.record)}`, change.record]),
  );
  const leases = changedRecords(steps, 'leases').flatMap((lease): Preview['leases'] => {
    const after = latest.get(`leases ${lease.id}`) as Lease;
    const effect = effectOnLease(lease, after);
    return effect ? [{ lease, after, effect }] : [];
  });
  const jobs = changedRecords(steps, 'jobs').flatMap((job): Preview['jobs'] => {
    const effect = effectOnJob(job, latest.get(`jobs ${job.id}`) as Job);
    return effect ? [{ job, effect }] : [];
  });
  const isOrphaned = orphanTest(draft, steps);
  if (isOrphaned) {
    const effect = 'orphaned';
    for (const lease of draft.state.records.leases.values())
      if (isOpenLease(lease) && isOrphaned(lease)) leases.push({ lease, after: lease, effect });
    for (const job of draft.state.records.jobs.values()) if (isOrphaned(job)) jobs.push({ job, effect });
  }
  return {
    providers: [...new Set(steps.flatMap(({ change }) => providersChangedBy(change)))],
    leases: sortedBy(leases, ({ lease }) => [lease.start, lease.serial]),
    jobs: sortedBy(jobs, ({ job }) => [job.serial]),
  };
}

/**
 * Runs a command with all that follows from it, compares the site before and after, and takes it all back.
 * It throws if the command is refused.
 */
export function preview(view: View, caller: Caller, command: (draft: Draft) => unknown): Preview {
  requireAdmin(caller, 'preview a change');
  let ids = 0;
  const draft = new Draft(view, () => `imagined-${ids++}`);
  return view.state.journal.whatIf(() => {
    command(draft);
    settle(draft);
    return previewOf(draft);
  });
}
