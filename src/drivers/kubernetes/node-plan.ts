import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Grant } from '../../client/index.ts';
import { labelValueOf } from '../../model/values/kubernetes-names.ts';
import { groupBy } from '../../model/values/lists.ts';
import { secondsOf } from '../loop/backend.ts';
import { isMarkedFor, type Marks, marksFor, marksWhileClearing } from './marks.ts';
import { graceUntil, isLive, isTerminating, type Namespaces } from './pods.ts';
import { surplusOn } from './slices.ts';

export const AT_ONCE = -Infinity;

/** One node, as a pass finds it. */
export interface NodeState {
  /** The node, or undefined if it has left the cluster. */
  readonly node: V1Node | undefined;
  readonly grants: readonly Grant[];
  readonly pods: readonly V1Pod[];
  readonly namespaces: Namespaces;
}

export interface Departure {
  readonly pod: V1Pod;
  /** The time by which the pod should be gone: the start of a lease, or `AT_ONCE`. */
  readonly due: number;
  readonly reason: string;
}

/** The marks that a node should have, the pods that must leave it, and the pods that may stay. */
export interface NodePlan {
  readonly marks: Marks;
  readonly departures: readonly Departure[];
  readonly staying: readonly V1Pod[];
}

/**
 * Works out the plan for a node's leases. `pods` must not include those of jobs, which their own grants
 * govern.
 */
export function planNode(
  { node, grants, pods, namespaces }: NodeState,
  now: number,
  leadSeconds: number,
): NodePlan {
  const holders = grants.filter(({ want }) => want === 'present');
  // A lease that was cancelled before its start is wanted absent too, but no pod must leave because of it.
  const ended = grants.filter(
    ({ want, state, project }) => want === 'absent' && (state === 'present' || isMarkedFor(node, project)),
  );
  const coming = grants.filter(
    ({ want, start, end }) =>
      want === 'upcoming' && secondsOf(start) - leadSeconds <= now && now < secondsOf(end),
  );
  const nextStart = Math.min(...coming.map(({ start }) => secondsOf(start)));
  const workloads = pods.filter((pod) => isLive(pod) && !namespaces.isExempt(pod));
  const surplus = node && surplusOn(node, holders, workloads, namespaces);

  function departuresOf(project: string | undefined, own: readonly V1Pod[]): Departure[] {
    const isOwn = (grant: Grant): boolean => labelValueOf(grant.project) === project;
    const leave = (leaving: readonly V1Pod[], due: number, reason: string): Departure[] =>
      leaving.map((pod) => ({ pod, due, reason }));
    if (holders.some(isOwn))
      return leave(
        own.filter((pod) => surplus?.has(pod)),
        AT_ONCE,
        'it exceeds its slice',
      );
    if (ended.some(isOwn)) return leave(own, AT_ONCE, 'its lease has ended');
    if (holders.length > 0) return leave(own, AT_ONCE, 'the node is leased');
    const isNext = coming.some((grant) => isOwn(grant) && secondsOf(grant.start) === nextStart);
    return coming.length === 0 || isNext ? [] : leave(own, nextStart, 'a lease is about to start');
  }

  const departures = [...groupBy(workloads, (pod) => namespaces.projectOf(pod))].flatMap(([project, own]) =>
    departuresOf(project, own),
  );
  const staying = workloads.filter((pod) => !departures.some((departure) => departure.pod === pod));
  const isClearing = holders.length === 0 && coming.length + departures.length > 0;
  const leavers = departures.length > 0 ? ended : [];
  return { marks: isClearing ? marksWhileClearing(leavers) : marksFor(holders), departures, staying };
}

/** The time that a kubelet needs, after a grace period, to kill the containers and report that. */
const MARGIN_SECONDS = 5;
const KUBERNETES_GRACE_SECONDS = 30;

interface Removal {
  /** An eviction respects disruption budgets, and a deletion does not. */
  readonly verb: 'evict' | 'delete';
  readonly seconds: number;
}

/**
 * The next step for a pod that must leave, if any. It gets the grace period that it asks for, as far as that fits.
 *
 *     evict, and try again       delete          margin   overdue: delete, with `graceSeconds` at most
 *   ├──────────────────────┼─ graceSeconds ─┼───────────┤ due
 */
export function removalOf({ pod, due }: Departure, now: number, graceSeconds: number): Removal | undefined {
  const left = due - MARGIN_SECONDS - now;
  const deadline = now + (left >= 1 ? left : graceSeconds);
  const most = graceUntil(pod, deadline, now);
  if (most === undefined) return undefined;
  if (isTerminating(pod)) return { verb: 'delete', seconds: most };
  const asked = Math.max(1, pod.spec?.terminationGracePeriodSeconds ?? KUBERNETES_GRACE_SECONDS);
  return { verb: left > graceSeconds ? 'evict' : 'delete', seconds: Math.min(asked, most) };
}
