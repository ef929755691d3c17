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
  /** The most that an overdue pod gets, and how long before its time a disruption budget stops counting. */
  readonly graceSeconds: number;
}

/** Says whether the node had these marks already. */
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

/** An eviction that a budget refuses has changed nothing, so it is not logged. The next pass tries again. */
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

/** Undefined while pods are in the way. A stranger who turns up during a lease is removed, and takes nothing back. */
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

/** Makes a node's lease grants true. With none, it takes away any marks that were left. */
export async function enforceLeases(
  cluster: Cluster,
  pass: Pass,
  state: NodeState,
  timing: Timing,
): Promise<void> {
  const plan = planNode(state, pass.now, timing.leadSeconds);
  // Only pods that were listed after the taint was in place show that the node is clear, and until then
  // an evicted pod's successor could land here. The change to the node wakes the next pass.
  const isMarked = !state.node || (await mark(cluster, pass, state.node, plan.marks));
  if (!isMarked && !pass.isDryRun) return;
  for (const grant of state.grants) {
    const report = reportOn(grant, state, plan);
    if (report) pass.report(grant, report);
  }
  await Promise.all(plan.departures.map((departure) => remove(cluster, pass, departure, timing)));
}
