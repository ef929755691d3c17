import type { V1Pod } from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { JOB_FINALIZER, labelValueOf, PROJECT_KEY } from '../../model/values/kubernetes-names.ts';
import { failed, type Pass, SECRETS_WITHHELD, secondsOf, secretsOf, settleAll } from '../loop/backend.ts';
import { type Cluster, hasStatus, reasonOf } from './cluster.ts';
import { hasDevicesFor, hasSecret, isPodOf, podFor, restricted, VISIBLE_GPUS } from './job-pod.ts';
import { containerStateOf, reportOnPod } from './job-report.ts';
import type { LogShipper } from './log-shipper.ts';
import type { NodeState } from './node-plan.ts';
import { graceUntil, isLive, isTerminating, nameOf } from './pods.ts';

/** The statuses with which the API server turns a pod away for good. */
const REFUSED = [400, 403, 404, 413, 422];

interface JobOptions {
  readonly logs: LogShipper;
  /** The RuntimeClass of pods that have an NVIDIA GPU. */
  readonly gpuRuntimeClass?: string;
}

/** Returns why a job can run on no node of a cluster. */
function flawOf(grant: Grant): string | undefined {
  const { provider, image, resources, env, secretEnv } = grant;
  if (image === undefined) return `${provider} runs only images; give the job one, or select runs=command`;
  if (!Number.isInteger(resources.gpu ?? 0))
    return 'Kubernetes gives out only whole GPUs; ask for a whole number';
  if (!secretsOf(grant)) return SECRETS_WITHHELD;
  if ((env?.[VISIBLE_GPUS] ?? secretEnv?.[VISIBLE_GPUS]) === undefined) return undefined;
  return `${VISIBLE_GPUS} would reach other people’s GPUs; remove it from env, and ask for gpu in resources`;
}

/** Creates a pod. Only a refusal shows that Pod Security restricts it, since a cluster can do so with no label. */
async function createPod(cluster: Cluster, pod: V1Pod): Promise<void> {
  await cluster.createPod(pod).catch((error: unknown) => {
    if (!reasonOf(error).includes('violates PodSecurity')) throw error;
    return cluster.createPod(restricted(pod));
  });
}

/** The Secret comes first, because a kubelet fails a container whose Secret is missing. */
async function create(cluster: Cluster, pod: V1Pod, grant: Grant): Promise<void> {
  if (!hasSecret(pod)) return createPod(cluster, pod);
  await cluster.createSecretOf(pod, secretsOf(grant) ?? {});
  await createPod(cluster, pod).catch(async (error: unknown) => {
    if (hasStatus(error, ...REFUSED)) await cluster.deleteSecretOf(pod);
    throw error;
  });
}

/** Creates a job's pod, and returns a report only if that fails. A later pass sees whether the node admits the pod. */
async function start(
  cluster: Cluster,
  pass: Pass,
  grant: Grant,
  { node, namespaces }: NodeState,
  options: JobOptions,
): Promise<GrantReport | undefined> {
  const { project, provider } = grant;
  const flaw = flawOf(grant);
  if (flaw) return failed(flaw, 'work');
  const namespace = namespaces.namespaceFor(project);
  if (namespace === undefined) {
    const label = `${PROJECT_KEY}=${labelValueOf(project)}`;
    return failed(
      `${project} has no namespace; ask the cluster’s administrator to label one ${label}`,
      'work',
    );
  }
  if (!node) return failed(`the node ${provider} has left the cluster`, 'host');
  // The inventory tells the server of the missing devices, and the server decides how long to wait for them.
  if (!hasDevicesFor(grant, node)) return undefined;
  const pod = podFor(grant, node, namespace, options.gpuRuntimeClass);
  try {
    await pass.act(`start job ${grant.job} as pod ${nameOf(pod)} on ${provider}`, () =>
      create(cluster, pod, grant),
    );
    return undefined;
  } catch (error) {
    if (hasStatus(error, ...REFUSED)) return failed(`Kubernetes refuses its pod: ${reasonOf(error)}`, 'work');
    throw error;
  }
}

async function withoutPod(
  cluster: Cluster,
  pass: Pass,
  grant: Grant,
  state: NodeState,
  options: JobOptions,
): Promise<GrantReport | undefined> {
  const onlyHoldsCapacity = grant.image === undefined && grant.command === undefined;
  if (onlyHoldsCapacity) return { state: grant.want === 'absent' ? 'absent' : 'present' };
  if (grant.want !== 'present') return { state: 'absent' };
  if (grant.state === 'present')
    return failed(`its pod has vanished from ${grant.provider}`, state.node ? undefined : 'host');
  return pass.isCurrent && grant.state === null ? start(cluster, pass, grant, state, options) : undefined;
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
  const output = (signal: AbortSignal): AsyncIterable<string> => cluster.followLog(pod, signal);
  if (terminated) await logs.finish(grant, output, pass.now);
  else if (running) logs.follow(grant, output, pass.now);
}

/** Removes a pod whose grant is no longer listed. The server needs no further report from it. */
async function discard(cluster: Cluster, pass: Pass, pod: V1Pod): Promise<void> {
  if (!isTerminating(pod)) await giveNotice(cluster, pass, pod, pass.now);
  else if (pod.metadata?.finalizers?.includes(JOB_FINALIZER))
    await pass.act(`let go of pod ${nameOf(pod)}`, async () => {
      if (hasSecret(pod)) await cluster.deleteSecretOf(pod);
      await cluster.removeFinalizer(pod);
    });
}

/** Enforces a node's job grants. An error with one holds up no other. `state` must contain only the pods of jobs. */
export async function enforceJobs(
  cluster: Cluster,
  pass: Pass,
  state: NodeState,
  options: JobOptions,
): Promise<void> {
  const enforce = async (grant: Grant): Promise<void> => {
    const pod = state.pods.find((each) => isPodOf(grant, each));
    if (pod && isLive(pod) && grant.want !== 'present')
      await giveNotice(cluster, pass, pod, grant.want === 'leaving' ? secondsOf(grant.deadline) : pass.now);
    if (pod && pass.isCurrent && !pass.isDryRun) await forwardOutput(cluster, pass, grant, pod, options.logs);
    const report = pod
      ? reportOnPod(grant, pod, pass.now)
      : await withoutPod(cluster, pass, grant, state, options);
    if (report) pass.report(grant, report);
  };
  const strays = state.pods.filter((pod) => !state.grants.some((grant) => isPodOf(grant, pod)));
  await settleAll([
    ...state.grants.filter(({ want }) => want !== 'upcoming').map(enforce),
    ...(pass.isCurrent ? strays : []).map((pod) => discard(cluster, pass, pod)),
  ]);
}
