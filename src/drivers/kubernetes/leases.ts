import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { labelValueOf } from '../../model/values/kubernetes-names.ts';
import type { Pass } from '../loop/backend.ts';
import { type Cluster, ignoring, OVER_BUDGET } from './cluster.ts';
import { describeMarks, type Marks, marksOn, withOwnMarks } from './marks.ts';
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

/** Gives a node these marks. Returns true if it had them already. */
async function mark(cluster: Cluster, pass: Pass, node: V1Node, own: Marks): Promise<boolean> {
  const wanted = describeMarks(own);
  if (wanted === describeMarks(marksOn(node))) return true;
  const { labels, taints } = withOwnMarks(marksOn(node), own);
  const name = node.metadata?.name;
  await pass.act(wanted ? `give ${name} ${wanted}` : `release ${name}`, () =>
    cluster.markNode(node, labels, taints),
  );
  return false;
}

/**
 * Evicts or deletes a pod. An eviction that a disruption budget refuses is not logged, and the next pass
 * tries again.
 */
async function remove(cluster: Cluster, pass: Pass, departure: Departure, timing: Timing): Promise<void> {
  const { pod, reason } = departure;
  const removal = removalOf(departure, pass.now, timing.graceSeconds);
  if (!removal) return;
  const { verb, seconds } = removal;
  const what = `pod ${nameOf(pod)} from ${pod.spec?.nodeName}, with ${seconds}s to stop: ${reason}`;
  if (verb === 'evict')
    await pass.act(`evict ${what}`, () => cluster.evictPod(pod, seconds)).catch(ignoring(OVER_BUDGET));
  else await pass.act(`delete ${what}`, () => cluster.deletePod(pod, seconds));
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
  if (!state.node) return { state: 'failed', message: `the node ${grant.provider} has left the cluster` };
  const isClear = grant.state === 'present' || departures.length === 0;
  return isClear ? { state: 'present', busy: staying.some(isOwn) } : undefined;
}

/** Enforces a node's lease grants. If there are none, it removes any marks that were left. */
export async function enforceLeases(
  cluster: Cluster,
  pass: Pass,
  state: NodeState,
  timing: Timing,
): Promise<void> {
  const plan = planNode(state, pass.now, timing.leadSeconds);
  // The node is known to be clear only from pods that were listed after the taint was set. Until then, an
  // evicted pod's replacement could land here. The change to the node wakes the next pass.
  const isMarked = !state.node || (await mark(cluster, pass, state.node, plan.marks));
  if (!isMarked && !pass.isDryRun) return;
  for (const grant of state.grants) {
    const report = reportOn(grant, state, plan);
    if (report) pass.report(grant, report);
  }
  await Promise.all(plan.departures.map((departure) => remove(cluster, pass, departure, timing)));
}
