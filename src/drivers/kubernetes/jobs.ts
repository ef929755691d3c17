import type { V1Pod } from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { JOB_FINALIZER, labelValueOf, PROJECT_KEY } from '../../model/values/kubernetes-names.ts';
import { failed, type Pass, secondsOf } from '../loop/backend.ts';
import { type Cluster, hasStatus, reasonOf } from './cluster.ts';
import { containerStateOf, isPodOf, podFor, reportOnPod } from './job-pod.ts';
import type { LogShipper } from './log-shipper.ts';
import type { NodeState } from './node-plan.ts';
import { graceUntil, isLive, isTerminating, nameOf } from './pods.ts';

async function start(cluster: Cluster, pass: Pass, grant: Grant, state: NodeState): Promise<GrantReport> {
  const { project, provider, image, resources } = grant;
  const namespace = state.namespaces.namespaceFor(project);
  if (image === undefined)
    return failed(`${provider} runs only images; give the job one, or select runs=command`);
  if (!Number.isInteger(resources.gpu ?? 0))
    return failed('Kubernetes gives out only whole GPUs; ask for a whole number');
  if (!state.node) return failed(`the node ${provider} has left the cluster`);
  if (namespace === undefined) {
    const label = `${PROJECT_KEY}=${labelValueOf(project)}`;
    return failed(`${project} has no namespace; ask the cluster’s administrator to label one ${label}`);
  }
  const pod = podFor(grant, state.node, namespace);
  try {
    await pass.act(`start job ${grant.job} as pod ${nameOf(pod)} on ${provider}`, () =>
      cluster.createPod(pod),
    );
    return { state: 'present' };
  } catch (error) {
    if (hasStatus(error, 400, 403, 404, 413, 422))
      return failed(`Kubernetes refuses its pod: ${reasonOf(error)}`);
    throw error;
  }
}

async function withoutPod(
  cluster: Cluster,
  pass: Pass,
  grant: Grant,
  state: NodeState,
): Promise<GrantReport | undefined> {
  const onlyHoldsCapacity = grant.image === undefined && grant.command === undefined;
  if (onlyHoldsCapacity) return { state: grant.want === 'absent' ? 'absent' : 'present' };
  if (grant.want !== 'present') return { state: 'absent' };
  if (grant.state === 'present') return failed(`its pod has vanished from ${grant.provider}`);
  return pass.isCurrent && grant.state === null ? start(cluster, pass, grant, state) : undefined;
}

/** Gives a job notice by a graceful deletion, which sends SIGTERM now and SIGKILL at the deadline. */
async function giveNotice(cluster: Cluster, pass: Pass, pod: V1Pod, deadline: number): Promise<void> {
  const seconds = graceUntil(pod, deadline, pass.now);
  if (seconds === undefined) return;
  await pass.act(`delete pod ${nameOf(pod)}, with ${seconds}s to stop`, () =>
    cluster.deletePod(pod, seconds),
  );
}

async function forwardOutput(
  cluster: Cluster,
  pass: Pass,
  grant: Grant,
  pod: V1Pod,
  logs: LogShipper,
): Promise<void> {
  const { running, terminated } = containerStateOf(pod);
  if (running || terminated) logs.follow(grant, (signal) => cluster.followLog(pod, signal), pass.now);
  if (terminated) await logs.awaitEnd(grant);
}

/** Removes a pod whose grant is no longer listed. The server needs no further report from it. */
async function discard(cluster: Cluster, pass: Pass, pod: V1Pod): Promise<void> {
  if (!isTerminating(pod)) await giveNotice(cluster, pass, pod, pass.now);
  else if (pod.metadata?.finalizers?.includes(JOB_FINALIZER))
    await pass.act(`let go of pod ${nameOf(pod)}`, () => cluster.removeFinalizer(pod));
}

/** Enforces a node's job grants. `state` must contain only the pods of jobs. */
export async function enforceJobs(
  cluster: Cluster,
  pass: Pass,
  state: NodeState,
  logs: LogShipper,
): Promise<void> {
  for (const grant of state.grants.filter(({ want }) => want !== 'upcoming')) {
    const pod = state.pods.find((each) => isPodOf(grant, each));
    if (pod && isLive(pod) && grant.want !== 'present')
      await giveNotice(cluster, pass, pod, grant.want === 'leaving' ? secondsOf(grant.deadline) : pass.now);
    if (pod && pass.isCurrent && !pass.isDryRun) await forwardOutput(cluster, pass, grant, pod, logs);
    const report = pod ? reportOnPod(grant, pod) : await withoutPod(cluster, pass, grant, state);
    if (report) pass.report(grant, report);
  }
  const strays = state.pods.filter((pod) => !state.grants.some((grant) => isPodOf(grant, pod)));
  if (pass.isCurrent) for (const pod of strays) await discard(cluster, pass, pod);
}
