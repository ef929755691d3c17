import { isDeepStrictEqual } from 'node:util';
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { labelValueOf } from '../../model/values/kubernetes-names.ts';
import { failed, type Pass, type Warn } from '../loop/backend.ts';
import { type Cluster, hasStatus, OVER_BUDGET, reasonOf } from './cluster.ts';
import { annotationsFor, describeMarks, type Marks, marksOn, withOwnMarks } from './marks.ts';
import { AT_ONCE, type Departure, type NodePlan, type NodeState, planNode, removalOf } from './node-plan.ts';
import { nameOf } from './pods.ts';

export interface Timing {
  /** How long before a lease its node is closed and cleared. */
  readonly leadSeconds: number;
  /**
   * The longest grace period for an overdue pod. Disruption budgets are also ignored from this long before a
   * pod is due to be gone.
   */
  readonly graceSeconds: number;
}

interface LeaseOptions extends Timing {
  readonly warn: Warn;
}

/** Gives a node these marks, and keeps it from autoscalers while it is booked. Returns true if nothing changed. */
async function mark(
  cluster: Cluster,
  pass: Pass,
  node: V1Node,
  own: Marks,
  isBooked: boolean,
): Promise<boolean> {
  const name = node.metadata?.name;
  const wanted = describeMarks(own);
  const annotations = annotationsFor(node, isBooked);
  const hasMarks = wanted === describeMarks(marksOn(node));
  if (hasMarks && isDeepStrictEqual(annotations, { ...node.metadata?.annotations })) return true;
  const ofMarks = wanted ? `give ${name} ${wanted}` : `release ${name}`;
  const ofAnnotations = isBooked ? `keep ${name} from autoscalers` : `leave ${name} to autoscalers`;
  await pass.act(hasMarks ? ofAnnotations : ofMarks, () =>
    cluster.markNode(node, withOwnMarks(marksOn(node), own), annotations),
  );
  return false;
}

/** Evicts or deletes a pod. If a disruption budget refuses an eviction, the next pass tries again. */
async function remove(
  cluster: Cluster,
  pass: Pass,
  departure: Departure,
  options: LeaseOptions,
): Promise<void> {
  const { pod, reason } = departure;
  const removal = removalOf(departure, pass.now, options.graceSeconds);
  if (!removal) return;
  const { verb, seconds } = removal;
  const what = `${verb} pod ${nameOf(pod)} from ${pod.spec?.nodeName}, with ${seconds}s to stop: ${reason}`;
  if (verb === 'delete') return pass.act(what, () => cluster.deletePod(pod, seconds));
  await pass
    .act(what, () => cluster.evictPod(pod, seconds))
    .catch((error: unknown) => {
      if (!hasStatus(error, OVER_BUDGET)) throw error;
      options.warn(
        `Cannot evict pod ${nameOf(pod)} yet, so it may be deleted before the lease: ${reasonOf(error)}`,
      );
    });
}

/**
 * Returns a grant's report, or undefined while pods are in the way. A foreign pod that appears during a lease
 * is removed, and the lease stays present.
 */
function reportOn(
  grant: Grant,
  state: NodeState,
  { departures, staying }: NodePlan,
): GrantReport | undefined {
  const isOwn = (pod: V1Pod): boolean => state.namespaces.projectOf(pod) === labelValueOf(grant.project);
  if (grant.want === 'absent') {
    const isLeft = ({ pod, due }: Departure): boolean => isOwn(pod) && due === AT_ONCE;
    return state.node && departures.some(isLeft) ? undefined : { state: 'absent' };
  }
  if (grant.want === 'upcoming') return state.node && { state: 'present' };
  // A node that is gone is reported down, and may register again within the server's grace.
  if (!state.node)
    return grant.state === 'present'
      ? undefined
      : failed(`the node ${grant.provider} has left the cluster`, 'host');
  const isClear = grant.state === 'present' || departures.length === 0;
  return isClear ? { state: 'present', busy: staying.some(isOwn) } : undefined;
}

/** Enforces a node's lease grants. If there are none, it removes any marks that were left. */
export async function enforceLeases(
  cluster: Cluster,
  pass: Pass,
  state: NodeState,
  options: LeaseOptions,
): Promise<void> {
  const plan = planNode(state, pass.now, options.leadSeconds);
  const isBooked = state.grants.some(({ want }) => want !== 'absent');
  // The node is known to be clear only from pods that were listed after the taint was set. Until then, an
  // evicted pod's replacement could land here. The change to the node wakes the next pass.
  const isMarked = !state.node || (await mark(cluster, pass, state.node, plan.marks, isBooked));
  if (!isMarked && !pass.isDryRun) return;
  for (const grant of state.grants) {
    const report = reportOn(grant, state, plan);
    if (report) pass.report(grant, report);
  }
  await Promise.all(plan.departures.map((departure) => remove(cluster, pass, departure, options)));
}
