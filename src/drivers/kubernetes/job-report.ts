// Reads from a job's pod how the job is doing, and whose fault it is if it has failed.
import type { V1ContainerState, V1Pod } from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { JOB_CONTAINER } from '../../model/values/kubernetes-names.ts';
import { failed } from '../loop/backend.ts';
import { isLive, isTerminating, nameOf, secondsAt } from './pods.ts';

/** With these reasons, the job itself is wrong. */
const NEVER_STARTS = /^(?:ErrImageNeverPull|InvalidImageName|CreateContainerConfigError)$/;
/** With any other reason, something has failed. The kubelet tries again, and the message may tell whether that can help. */
const IS_STARTING = /^(?:ContainerCreating|PodInitializing|)$/;
const FAILED_PULL = /^(?:ErrImagePull|ImagePullBackOff)$/;
/** These words blame the image only after a pull. Later, "not found" may be about the container runtime's own state. */
const WRONG_IMAGE =
  /not found|manifest unknown|no matching manifest|access denied|unauthorized|403 forbidden/i;
const WRONG_COMMAND = /no command specified|executable file .*not found/i;
const FULL_DISK = /no space left on device/i;
/** How long after a pod's creation the kubelet may keep trying. */
const RETRY_SECONDS = 600;
/** A kubelet says this when it evicts a pod for using more disk than the job asked for. */
const OVER_OWN_LIMIT = /exceed[^.]* limit/i;

export function containerStateOf({ status }: V1Pod): V1ContainerState {
  return status?.containerStatuses?.find(({ name }) => name === JOB_CONTAINER)?.state ?? {};
}

function describePod(pod: V1Pod, what: string, cause: { reason?: string; message?: string } = {}): string {
  return [`its pod ${nameOf(pod)} ${what}`, cause.reason, cause.message].filter(Boolean).join(': ');
}

function failureToStart(pod: V1Pod, now: number): GrantReport | undefined {
  const { waiting } = containerStateOf(pod);
  const { reason = '', message = '' } = waiting ?? {};
  const description = describePod(pod, 'cannot start', waiting);
  if (NEVER_STARTS.test(reason)) return failed(description, 'work');
  if (IS_STARTING.test(reason)) return undefined;
  if (FULL_DISK.test(message)) return failed(description, 'host');
  if ((FAILED_PULL.test(reason) ? WRONG_IMAGE : WRONG_COMMAND).test(message))
    return failed(description, 'work');
  const isLasting = now >= secondsAt(pod.metadata?.creationTimestamp ?? new Date(0)) + RETRY_SECONDS;
  return isLasting ? failed(description) : undefined;
}

/** Whether the cluster removed a pod for its own reasons, such as a drain or a lost node. */
function wasDisrupted({ status }: V1Pod): boolean {
  return (
    status?.conditions?.some((each) => each.type === 'DisruptionTarget' && each.status === 'True') ?? false
  );
}

/** Whether the kubelet has taken a live pod on. A pod that it turns away goes straight to the phase `Failed`. */
function isAdmitted({ status }: V1Pod): boolean {
  return Boolean(status?.startTime ?? status?.containerStatuses?.length);
}

/**
 * Derives a job's report from its pod. It returns undefined while a pod that should be gone still runs, and
 * until the node has admitted a new pod, because the server counts only the first report toward a quarantine.
 */
export function reportOnPod(grant: Grant, pod: V1Pod, now: number): GrantReport | undefined {
  if (isLive(pod) && grant.want === 'absent') return undefined;
  if (isLive(pod) && grant.want === 'present' && !isAdmitted(pod)) return undefined;
  if (isLive(pod)) return (grant.want === 'present' && failureToStart(pod, now)) || { state: 'present' };
  const { terminated } = containerStateOf(pod);
  // For any other reason, the message comes from the container runtime and not from the job.
  const isOwnExit = /^(?:Completed|Error|)$/.test(terminated?.reason ?? '');
  if (grant.want !== 'present' && (isTerminating(pod) || !terminated)) {
    return { state: 'absent', checkpoint: (isOwnExit && terminated?.message?.trim()) || undefined };
  }
  if (isTerminating(pod)) return failed(describePod(pod, 'was deleted'), wasDisrupted(pod) ? 'host' : 'work');
  if (grant.want === 'present' && (!terminated || pod.status?.reason)) {
    const fault = OVER_OWN_LIMIT.test(pod.status?.message ?? '') ? 'work' : 'host';
    return failed(describePod(pod, 'was stopped by its node', pod.status), fault);
  }
  const message = isOwnExit ? undefined : describePod(pod, 'ended', terminated);
  return { state: 'absent', exitCode: terminated?.exitCode, message };
}
