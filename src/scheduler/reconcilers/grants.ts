import type { Write } from '../../model/change.ts';
import { type Grant, holdingIdOf, isUnanswered, isUncleared } from '../../model/grant.ts';
import { isClosing } from '../../model/lease-status.ts';
import { type Provider, withStatusFlags } from '../../model/provider.ts';
import { isSame } from '../../model/values/patch.ts';
import { isClearFor, isStillLeaving } from '../preemption/clearance.ts';
import { type GrantTarget, grantTargetsOf, isSameShare, matchGrants } from '../preemption/grant-targets.ts';
import type { Draft } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { recordOf } from '../state/state.ts';
import { reclaimNow } from '../transitions/job.ts';
import { finishEnding } from '../transitions/lease.ts';

const KEPT_WHEN_OVER_SECONDS = 600;

function concernsDriver(before: Grant, after: Grant): boolean {
  return (['want', 'start', 'end', 'deadline', 'allocation'] as const).some(
    (field) => !isSame(before[field], after[field]),
  );
}

/**
 * Stores a grant, and sets its two timers: when the driver must have answered, and when the grant is
 * forgotten.
 */
export function storeGrant(draft: Draft, wanted: Grant): Grant {
  const { now, state } = draft;
  const stored = state.records.grants.get(wanted.id);
  const { confirmWithinSeconds, isUnreachable } = state.inventory.get(wanted.allocation.provider).provider;
  // One second is added, because the present second is partly over.
  const answerBy =
    isUnanswered(wanted) && !isUnreachable ? (wanted.answerBy ?? now + confirmWithinSeconds + 1) : null;
  const isOver = wanted.want === 'absent' && wanted.state === 'absent';
  const grant = { ...wanted, answerBy, forgetAt: isOver ? now + KEPT_WHEN_OVER_SECONDS : null };
  if (!stored) return draft.put('grants', grant, 'grant.created');
  if (isSame(grant, stored)) return stored;
  return draft.revise('grants', grant, !isOver && concernsDriver(stored, grant) ? 'grant.updated' : null);
}

/** Returns the ids of the leases and jobs that are on a provider, or that still have a grant there. */
export function holdingsOn({ state }: Draft, schedule: Schedule): string[] {
  const leases = schedule.allBookings().flatMap(({ kind, owner }) => (kind === 'lease' ? owner : []));
  const inside = leases.flatMap((id) => state.insideJobs.placedIn(id).map((job) => job.id));
  return [...leases, ...inside, ...schedule.loans.keys(), ...Array.from(schedule.grants, holdingIdOf)];
}

/** Whether a change says that an earlier occupant has left its provider. */
export function isClearing(change: Write, undo: Write): boolean {
  const [before, after] = [recordOf(undo, 'grants'), recordOf(change, 'grants')];
  return Boolean(before && isUncleared(before) && (change.removed || !after || !isUncleared(after)));
}

/** Returns the ids of the leases and jobs whose grants a change on these schedules may affect. */
export function holdingsAffectedBy(
  draft: Draft,
  change: Write,
  undo: Write,
  schedules: readonly Schedule[],
): string[] {
  if (change.kind === 'leases' || change.kind === 'jobs') {
    return schedules.some(({ provider }) => provider.driver !== null) ? [change.record.id] : [];
  }
  if (change.kind === 'grants') {
    const holder = holdingIdOf(change.record);
    return isClearing(change, undo) && !isStillLeaving(draft, holder) ? [holder] : [];
  }
  const [before, after] = [recordOf(undo, 'providers'), recordOf(change, 'providers')];
  const isDriverChanged =
    before && after && (before.driver !== after.driver || before.isUnreachable !== after.isUnreachable);
  return isDriverChanged ? schedules.flatMap((schedule) => holdingsOn(draft, schedule)) : [];
}

function newGrant(draft: Draft, { terms }: GrantTarget): Grant {
  const unanswered = { state: null, busy: null, message: null, answerBy: null, forgetAt: null };
  return {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    ...terms,
    want: 'upcoming',
    isEntered: false,
    isBlocked: false,
    hasTeardownFailed: false,
    ...unanswered,
  };
}

/**
 * Returns a grant brought in line with its target. One that is wanted present stays so. If its allocation has
 * changed, it keeps the old one until the new one is clear.
 */
function alignedWith(
  draft: Draft,
  grant: Grant,
  { terms, phase }: GrantTarget,
  stored: Grant | undefined,
): Grant {
  const isCurrent = grant.isEntered && isSameShare(grant.allocation, terms.allocation);
  const isWaiting = !isCurrent && phase === 'due' && grant.state !== 'absent';
  if (isWaiting && isClearFor(draft, terms, stored)) {
    return { ...grant, ...terms, want: 'present', state: null, isEntered: true, isBlocked: false };
  }
  const allocation = grant.isEntered && !isCurrent ? grant.allocation : terms.allocation;
  const want = !grant.isEntered ? 'upcoming' : phase === 'leaving' ? 'leaving' : 'present';
  return { ...grant, ...terms, allocation, want, isBlocked: isWaiting };
}

function releaseGrant(draft: Draft, grant: Grant): void {
  const deadline = Math.min(grant.deadline ?? draft.now, draft.now);
  storeGrant(draft, { ...grant, want: 'absent', deadline, isBlocked: false });
}

/**
 * Makes the grants of these leases and jobs match their targets. All releases are stored before any grant is
 * let in.
 */
export function syncGrants(draft: Draft, holderIds: readonly string[], only?: string): void {
  const { grants, records } = draft.state;
  const pairs = holderIds.flatMap((id) => {
    const held = grants.ofHolder(id, only).filter(({ want }) => want !== 'absent');
    const own = matchGrants(grantTargetsOf(draft, id, only), held);
    const kept = new Set(own.values());
    for (const grant of held) if (!kept.has(grant)) releaseGrant(draft, grant);
    return [...own];
  });
  for (const [target, stored] of pairs) {
    storeGrant(draft, alignedWith(draft, stored ?? newGrant(draft, target), target, stored));
  }
  for (const lease of holderIds.flatMap((id) => records.leases.get(id) ?? [])) {
    if (isClosing(lease)) finishEnding(draft, lease);
  }
}

/**
 * Lets in the grants that waited for these providers to be cleared. It looks only at these providers, as a
 * lease may have thousands.
 */
export function admitBlockedGrants(draft: Draft, schedules: readonly Schedule[]): void {
  for (const schedule of schedules) {
    const blocked = [...schedule.dueGrants].filter(({ isBlocked }) => isBlocked);
    syncGrants(
      draft,
      [...new Set(blocked.sort((a, b) => a.serial - b.serial).map(holdingIdOf))],
      schedule.name,
    );
  }
}

/** Stops the timers of a provider's grants while it is unreachable, and starts them afresh once it is not. */
export function resetTimers(draft: Draft, provider: string): void {
  for (const grant of [...draft.state.inventory.get(provider).grants].sort((a, b) => a.serial - b.serial)) {
    storeGrant(draft, { ...grant, answerBy: null });
  }
}

export function setUnreachable(draft: Draft, provider: Provider, isUnreachable: boolean): void {
  if (provider.isUnreachable === isUnreachable) return;
  draft.revise('providers', withStatusFlags(provider, { isUnreachable }), 'provider.updated');
  resetTimers(draft, provider.name);
}

/**
 * Forgets a grant that is over, or marks its provider unreachable if the driver has not answered in time.
 * Jobs that were never seen to start there are reclaimed.
 */
export function advanceGrant(draft: Draft, grant: Grant): void {
  if ((grant.forgetAt ?? Infinity) <= draft.now) draft.remove('grants', grant);
  if ((grant.answerBy ?? Infinity) > draft.now) return;
  const { provider, dueGrants } = draft.state.inventory.get(grant.allocation.provider);
  setUnreachable(draft, provider, true);
  const unstarted = [...dueGrants].filter(({ want, state }) => want !== 'absent' && state === null);
  for (const { job: id } of unstarted.sort((a, b) => a.serial - b.serial)) {
    const job = id === null ? undefined : draft.state.records.jobs.get(id);
    if (job?.run) reclaimNow(draft, job, `the driver of ${provider.name} does not answer`);
  }
}

/** Forgets a provider's grants, when the provider is removed or given to another driver. */
export function dropGrants(draft: Draft, provider: string): void {
  for (const grant of [...draft.state.inventory.get(provider).grants].sort((a, b) => a.serial - b.serial)) {
    draft.remove('grants', grant);
  }
}
