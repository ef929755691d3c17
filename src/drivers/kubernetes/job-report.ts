import type { V1ContainerState, V1Pod } from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { JOB_CONTAINER } from '../../model/values/kubernetes-names.ts';
import { isLive, isTerminating, nameOf } from './pods.ts';

/** `ErrImagePull` is not among them: one failed pull gets another try. */
const CANNOT_START =
  /^(?:ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CreateContainer(?:Config)?Error)$/;

export function containerStateOf({ status }: V1Pod): V1ContainerState {
  return status?.containerStatuses?.find(({ name }) => name === JOB_CONTAINER)?.state ?? {};
}

function inWords(pod: V1Pod, what: string, cause: { reason?: string; message?: string } = {}): string {
  return [`its pod ${nameOf(pod)} ${what}`, cause.reason, cause.message].filter(Boolean).join(': ');
}

function whileLive(grant: Grant, pod: V1Pod): GrantReport | undefined {
  if (grant.want === 'absent') return undefined;
  const { waiting } = containerStateOf(pod);
  return grant.want === 'present' && CANNOT_START.test(waiting?.reason ?? '')
    ? { state: 'failed', message: inWords(pod, 'cannot start', waiting) }
    : { state: 'present' };
}

/** What a job's pod shows. Undefined while it should be gone and is not. */
export function reportOnPod(grant: Grant, pod: V1Pod): GrantReport | undefined {
  if (isLive(pod)) return whileLive(grant, pod);
  const { terminated } = containerStateOf(pod);
  // For other reasons than these, the message is the container runtime's and not the job's.
  const isOwnExit = /^(?:Completed|Error|)$/.test(terminated?.reason ?? '');
  if (grant.want !== 'present' && (isTerminating(pod) || !terminated)) {
    return { state: 'absent', checkpoint: (isOwnExit && terminated?.message?.trim()) || undefined };
  }
  if (isTerminating(pod)) return { state: 'failed', message: inWords(pod, 'was deleted') };
  if (grant.want === 'present' && (!terminated || pod.status?.reason))
    return { state: 'failed', message: inWords(pod, 'was stopped by its node', pod.status) };
  const message = isOwnExit ? undefined : inWords(pod, 'ended', terminated);
  return { state: 'absent', exitCode: terminated?.exitCode, message };
}
