/**
 * Finds room for a job of whole hosts by counting, where no single host stays free for long enough.
 *
 *     job    [===============)
 *     idle   ......[lease]....        idle   [===== job =====)
 *     busy   ====.............   →    busy   ====..[lease]....
 *
 * The gaps that this file returns are those that the idle hosts would have after such swaps. The leases move
 * only for a job that then starts.
 */

import type { LoadTree } from '../../../../capacity/load-tree.ts';
import type { Demand } from '../../../../model/allocation.ts';
import type { Job } from '../../../../model/job.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { plannedExit } from '../../../preemption/readiness.ts';
import type { View } from '../../../state/draft.ts';
import type { JobSize } from '../../../state/job-size.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { Gap } from '../gaps.ts';
import type { CountedClaim, PassClaims } from '../serve.ts';
import { type HostSet, hostsInUse, interchangeableSets } from './interchangeable.ts';

const DAY_SECONDS = 86_400;

/** Whether leases may be swapped between hosts for a job. */
export function mayCount({ policy, state }: View, job: { demand: Demand; homes: Job['homes'] }): boolean {
  return policy.makeRoom && !job.demand.resources && !job.homes && state.records.leases.size > 0;
}

/** Returns how far ahead to count for a job. It is 1, 2, 4 or more days, so that jobs of many sizes share one count. */
export function horizonFor(now: number, { gapSeconds, backfillSeconds }: JobSize): number {
  const days = Math.max(1, gapSeconds / DAY_SECONDS, backfillSeconds / DAY_SECONDS);
  return now + DAY_SECONDS * 2 ** Math.ceil(Math.log2(days));
}

/** A gap that swaps among `partners` can make as long as it says. Its `neededAt` is still that of today's calendar. */
export interface CountedGap extends Gap {
  readonly partners?: readonly Schedule[];
}

/**
 * Returns the hosts of a set that a job may count on, and the claim that it must leave room for there. A claim that
 * a head made by count on these hosts is only a number. Any other claim keeps its very hosts.
 */
function besideClaims(
  set: HostSet,
  passClaims: PassClaims | null,
  mayPassClaim: boolean,
): { hosts: readonly Schedule[]; claim?: CountedClaim } {
  if (!passClaims || passClaims.isEmpty) return set;
  const claimsOn = (host: Schedule) => passClaims.on(host) ?? [];
  const claim = mayPassClaim && set.hosts.flatMap(claimsOn).find(({ counted }) => counted)?.counted;
  if (claim) {
    const hosts = set.hosts.filter(
      (host) => claim.among.has(host) && claimsOn(host).every(({ counted }) => counted === claim),
    );
    const kept = hosts.filter((host) => claimsOn(host).length > 0);
    if (kept.length === claim.hostsKept) return { hosts, claim };
  }
  return { hosts: set.hosts.filter((host) => claimsOn(host).length === 0) };
}

/** Returns, for 1, 2, 3… idle hosts, the first time at which the count has no room for that many. */
function shortageTimes(inUse: LoadTree, now: number, size: number, idle: number): number[] {
  return Array.from({ length: idle }, (_, taken) => inUse.firstOver(now, Infinity, [size - taken - 1]));
}

/**
 * Returns the gaps of idle hosts as long as swaps could make them, up to `horizon`. In each set, the Nth longest gap
 * lasts for as long as N hosts of the set are free at every instant.
 *
 * With `mayPassClaim`, a job may take a host that is kept for a head, if the head still fits by count.
 */
export function countedGaps(
  view: View,
  hosts: readonly Schedule[],
  gaps: readonly Gap[],
  terms: { horizon: number; passClaims: PassClaims | null; mayPassClaim: boolean },
): CountedGap[] {
  const { now } = view;
  const { horizon, passClaims, mayPassClaim } = terms;
  const byHost = new Map<string, CountedGap>(gaps.map((gap) => [gap.allocation.provider, gap]));
  for (const set of interchangeableSets(view, hosts, horizon)) {
    const { marginSeconds } = set;
    const { hosts: partners, claim } = besideClaims(set, passClaims, mayPassClaim);
    const idle = partners.flatMap(({ name }) => byHost.get(name) ?? []);
    if (idle.length === 0) continue;
    const inUse = hostsInUse(
      { hosts: partners, marginSeconds },
      now,
      horizon + marginSeconds,
      (job) => plannedExit(job) + marginSeconds,
    );
    const neededAt = shortageTimes(inUse, now, partners.length, idle.length);
    if (claim) inUse.add(claim.start, claim.end, [claim.count]);
    const claimedFrom = claim && shortageTimes(inUse, now, partners.length, idle.length);
    for (const [at, gap] of sortedBy(idle, ({ goneBy }) => [-goneBy]).entries()) {
      const goneBy = (neededAt[at] as number) - marginSeconds;
      byHost.set(gap.allocation.provider, {
        ...gap,
        goneBy,
        claimedFrom: claimedFrom?.[at] ?? Infinity,
        partners,
      });
    }
  }
  return [...byHost.values()];
}
