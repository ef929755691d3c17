import type { Write } from '../../../model/change.ts';
import { type Grant, holdingIdOf, isUncleared } from '../../../model/grant.ts';
import { isClosing } from '../../../model/lease-status.ts';
import { isClearFor, isStillLeaving } from '../../preemption/clearance.ts';
import { isSameShare, matched, type Placement, placementsOf } from '../../preemption/grant-placements.ts';
import type { Draft } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import { recordOf } from '../../state/state.ts';
import { finishEnding } from '../../transitions/lease.ts';
import { storeGrant } from './store.ts';

function holdersOn({ state }: Draft, schedule: Schedule): string[] {
  const leases = schedule.allBookings().flatMap(({ kind, owner }) => (kind === 'lease' ? owner : []));
  const inside = leases.flatMap((id) => state.insiders.placedIn(id).map((job) => job.id));
  return [...leases, ...inside, ...schedule.loans.keys(), ...Array.from(schedule.grants, holdingIdOf)];
}

/** Whether a change takes an earlier occupant off its provider. */
export function isClearing(change: Write, undo: Write): boolean {
  const [before, after] = [recordOf(undo, 'grants'), recordOf(change, 'grants')];
  return Boolean(before && isUncleared(before) && (change.removed || !after || !isUncleared(after)));
}

/** The ids of the leases and jobs whose grants a change on these schedules may bear on. */
export function holdersBehind(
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
  const isNews =
    before && after && (before.driver !== after.driver || before.isUnreachable !== after.isUnreachable);
  return isNews ? schedules.flatMap((schedule) => holdersOn(draft, schedule)) : [];
}

function newGrant(draft: Draft, { terms }: Placement): Grant {
  const unanswered = { state: null, busy: null, message: null, answerBy: null, forgetAt: null };
  return {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    ...terms,
    want: 'upcoming',
    isEntered: false,
    isBlocked: false,
    ...unanswered,
  };
}

/** A grant that is wanted present stays so. If its share has changed, it keeps the old one until the new is clear. */
function followed(draft: Draft, grant: Grant, { terms, phase }: Placement, stored: Grant | undefined): Grant {
  const isCurrent = grant.isEntered && isSameShare(grant.allocation, terms.allocation);
  const isWaiting = !isCurrent && phase === 'due' && grant.state !== 'absent';
  if (isWaiting && isClearFor(draft, terms, stored)) {
    return { ...grant, ...terms, want: 'present', state: null, isEntered: true, isBlocked: false };
  }
  const allocation = grant.isEntered && !isCurrent ? grant.allocation : terms.allocation;
  const want = !grant.isEntered ? 'upcoming' : phase === 'leaving' ? 'leaving' : 'present';
  return { ...grant, ...terms, allocation, want, isBlocked: isWaiting };
}

function release(draft: Draft, grant: Grant): void {
  const deadline = Math.min(grant.deadline ?? draft.now, draft.now);
  storeGrant(draft, { ...grant, want: 'absent', deadline, isBlocked: false });
}

/** Makes these holders' grants what their placements call for. All that leave are known before any enters. */
export function syncGrants(draft: Draft, holderIds: readonly string[], only?: string): void {
  const { grants, records } = draft.state;
  const pairs = holderIds.flatMap((id) => {
    const held = grants.ofHolder(id, only).filter(({ want }) => want !== 'absent');
    const own = matched(placementsOf(draft, id, only), held);
    const kept = new Set(own.values());
    for (const grant of held) if (!kept.has(grant)) release(draft, grant);
    return [...own];
  });
  for (const [placement, stored] of pairs) {
    storeGrant(draft, followed(draft, stored ?? newGrant(draft, placement), placement, stored));
  }
  for (const lease of holderIds.flatMap((id) => records.leases.get(id) ?? [])) {
    if (isClosing(lease)) finishEnding(draft, lease);
  }
}

/** Lets in what waited for these providers to be cleared. A large holder's grants elsewhere are not looked at. */
export function admitBlocked(draft: Draft, schedules: readonly Schedule[]): void {
  for (const schedule of schedules) {
    const blocked = [...schedule.dueGrants].filter(({ isBlocked }) => isBlocked);
    syncGrants(
      draft,
      [...new Set(blocked.sort((a, b) => a.serial - b.serial).map(holdingIdOf))],
      schedule.name,
    );
  }
}
