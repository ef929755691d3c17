import type { Write } from '../../model/change.ts';
import type { Grant } from '../../model/grant.ts';
import { type Job, leaseCopyKey } from '../../model/job.ts';
import { allocatedSince, allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import { isUnderWay } from '../../model/lease-status.ts';
import {
  amountHeld,
  HOSTS,
  type Limit,
  longestBudgetSeconds,
  type ProviderShare,
} from '../../model/limit.ts';
import { ADMIN_PROJECT } from '../../model/people.ts';
import type { Maintenance } from '../../model/provider.ts';
import { siteLimitsIn } from '../../model/settings.ts';
import { providerShareOf, totalOf, type UsageInterval, usageSharesOf } from '../../model/usage.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { jobStopsAt } from '../state/agenda.ts';
import type { Draft, Step, View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { recordOf } from '../state/state.ts';

/** Records what a lease that has started has held, from its last change up to `end`. */
export function closeUsageInterval(draft: Draft, lease: Lease, end: number): void {
  const start = allocatedSince(lease);
  if (start >= end) return;
  const { projects, settings } = draft.state.records;
  const limits = [...(projects.get(lease.project)?.limits ?? []), ...siteLimitsIn(settings)];
  const keepUntil = end + longestBudgetSeconds(limits);
  draft.put('stints', {
    id: draft.newId(),
    serial: draft.nextSeq,
    kind: 'leased',
    holder: lease.id,
    project: lease.project,
    user: lease.user,
    start,
    end,
    amounts: totalOf(allocationsOf(lease)),
    allocations: usageSharesOf(allocationsOf(lease), lease.price),
    keepUntil: keepUntil > draft.now ? keepUntil : null,
  });
}

/**
 * Keeps in memory the past use that a project's budgets count. A budget that is new or longer counts use that
 * has left memory, so the ledger must have recalled it. A null name stands for every project.
 */
export function keepUsageForBudgets(
  draft: Draft,
  { name, limits }: { name: string | null; limits: readonly Limit[] },
): void {
  const seconds = longestBudgetSeconds(limits);
  if (seconds === 0) return;
  for (const interval of [...draft.state.records.stints.values(), ...draft.finished('stints')]) {
    if (
      interval.project !== (name ?? interval.project) ||
      interval.kind !== 'leased' ||
      interval.end === null
    )
      continue;
    const keepUntil = interval.end + seconds;
    if (keepUntil > (interval.keepUntil ?? draft.now)) draft.put('stints', { ...interval, keepUntil });
  }
}

function openIntervalId(leaseId: string): string {
  return `${leaseId}:open`;
}

function isBusy({ lease, busy, want, state, allocation }: Grant): boolean {
  const isThere = want === 'present' && state !== 'absent' && state !== 'failed';
  return lease !== null && busy === true && isThere && !allocation.role;
}

/** Returns the id of the lease whose use a change may have altered, or null. */
export function leaseUsedBy({ state }: View, { change, undo }: Step): string | null {
  if (change.kind === 'jobs')
    return change.record.run || recordOf(undo, 'jobs')?.run ? change.record.lease : null;
  if (change.kind === 'leases')
    return state.records.stints.has(openIntervalId(change.record.id)) ? change.record.id : null;
  const isBusyIn = (write: Write): boolean =>
    write.kind === 'grants' && !write.removed && isBusy(write.record);
  return change.kind === 'grants' && isBusyIn(change) !== isBusyIn(undo) ? change.record.lease : null;
}

/**
 * Returns how much of a copy its jobs use. A whole host counts as one used host, however little of it they
 * take.
 */
function usedPartOf(copy: ProviderShare, shares: readonly ProviderShare[]): ProviderShare {
  const taken = Object.entries(copy.resources)
    .map(
      ([name, size]) =>
        [
          name,
          Math.min(
            size,
            sumBy(shares, (share) => amountHeld(share, name)),
          ),
        ] as const,
    )
    .filter(([, amount]) => amount > 0);
  return { ...copy, resources: Object.fromEntries(taken) };
}

/**
 * Returns what a lease is using: all of each copy that its driver reports busy, and of the other copies what
 * its jobs have.
 */
function sharesInUse({ state }: View, lease: Lease): ProviderShare[] {
  const busy = new Set(
    state.grants
      .ofHolder(lease.id)
      .filter(isBusy)
      .map(({ source, allocation }) => leaseCopyKey(source, allocation.copy)),
  );
  const runs = state.insideJobs
    .placedIn(lease.id)
    .flatMap(
      ({ run }) => run?.allocations.map((share, index) => ({ share, room: run.rooms?.[index] })) ?? [],
    );
  const byRoom = groupBy(runs, ({ room }) => room);
  const parts = lease.reservations.flatMap(({ id, allocations }) =>
    allocations.flatMap((copy) => {
      const key = leaseCopyKey(id, copy.copy);
      const shares = byRoom.get(key)?.map(({ share }) => share);
      if (copy.role) return [];
      return busy.has(key) ? copy : shares ? usedPartOf(copy, shares) : [];
    }),
  );
  // One share for each provider keeps the interval small, and unchanged by a job that moves between its copies.
  return Array.from(
    groupBy(parts, ({ provider }) => provider),
    ([provider, shares]) => {
      const { [HOSTS]: hosts, ...resources } = totalOf(shares);
      return providerShareOf({ provider, resources, ...(hosts && { whole: true }) });
    },
  );
}

/** Keeps one open usage interval for what a lease is using, and closes it at `time` if that has changed. */
export function trackUse(draft: Draft, leaseId: string, time = draft.now): void {
  const lease = draft.find('leases', leaseId);
  const open = draft.state.records.stints.get(openIntervalId(leaseId));
  const isHeld = lease !== undefined && isUnderWay(lease);
  const shares = isHeld ? sharesInUse(draft, lease) : [];
  const amounts = totalOf(shares);
  const isUnchanged = isSame(amounts, open?.amounts ?? {}) && isSame(shares, open?.allocations ?? []);
  if (!lease || (isUnchanged && (!open || open.user === lease.user))) return;
  const end = Math.max(open?.start ?? time, Math.min(time, endOf(lease)));
  if (open && open.start < end) draft.put('stints', { ...open, id: `${leaseId}:${draft.nextSeq}`, end });
  if (Object.keys(amounts).length > 0) {
    draft.put('stints', {
      id: openIntervalId(leaseId),
      serial: draft.nextSeq,
      kind: 'used',
      holder: leaseId,
      project: lease.project,
      user: lease.user,
      start: end,
      end: null,
      amounts,
      allocations: shares,
      keepUntil: null,
    });
  } else if (open) draft.remove('stints', open);
}

/**
 * Records the run that a job has just given up. A run whose duration ran out is recorded up to then, even if
 * the tick came late.
 */
export function closeRun(draft: Draft, job: Job): void {
  if (!job.run) return;
  const end = Math.min(draft.now, jobStopsAt(job));
  if (job.lease !== null && end < draft.now) trackUse(draft, job.lease, end);
  if (job.lease !== null || end <= job.run.start) return;
  draft.put('stints', {
    id: `${job.id}:${draft.nextSeq}`,
    serial: draft.nextSeq,
    kind: 'borrowed',
    holder: job.id,
    project: job.project,
    user: job.user,
    start: job.run.start,
    end,
    amounts: totalOf(job.run.allocations),
    allocations: usageSharesOf(job.run.allocations, job.price),
    keepUntil: null,
  });
}

/** Records a part of the site's past that is about to lose its own record, for the chart of capacity. */
function keepSitePast(
  draft: Draft,
  past: Pick<UsageInterval, 'kind' | 'holder' | 'start' | 'allocations'>,
  end: number,
): void {
  if (past.start >= end) return;
  const serial = draft.nextSeq;
  const nobody = { project: ADMIN_PROJECT, user: null, amounts: {}, keepUntil: null };
  draft.put('stints', { ...past, ...nobody, id: `${past.holder}:${serial}`, serial, end });
}

/** Records how long a window has closed some of its providers, which it now stops closing. */
export function recordMaintenance(draft: Draft, { id, start, end, providers }: Maintenance): void {
  const allocations = providers.map((provider) => ({ provider, resources: {} }));
  keepSitePast(draft, { kind: 'maintenance', holder: id, start, allocations }, Math.min(end, draft.now));
}

export function recordLifetime(draft: Draft, { provider, shape }: Schedule): void {
  const { name, kind, createdAt, labels } = provider;
  const share = {
    provider: name,
    resources: shape.resources,
    labels,
    ...(kind === 'host' && { whole: true as const }),
  };
  keepSitePast(draft, { kind: 'lifetime', holder: name, start: createdAt, allocations: [share] }, draft.now);
}
