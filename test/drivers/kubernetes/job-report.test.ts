import { expect, test } from 'vitest';
import type { Grant } from '../../../src/client/index.ts';
import { reportOnPod } from '../../../src/drivers/kubernetes/job-report.ts';

const DELETED = { deletionTimestamp: new Date(0), deletionGracePeriodSeconds: 30 };
const inState = (phase, state) => ({ phase, containerStatuses: [{ name: 'job', state }] });
const ended = (exitCode, reason, message?) =>
  inState('Failed', { terminated: { exitCode, reason, message } });
const saying = (state, text, fault?) => ({ state, message: expect.stringContaining(text), fault });
const waiting = (reason, message?) => inState('Pending', { waiting: { reason, message } });
const NOW = 1000;
const YOUNG = { creationTimestamp: new Date((NOW - 599) * 1000) };

test.for([
  ['a pod that no kubelet has seen is not yet present', 'present', YOUNG, { phase: 'Pending' }, undefined],
  ['a long pull is no failure', 'present', {}, waiting('ContainerCreating'), { state: 'present' }],
  [
    'a forbidden image is the job’s fault',
    'present',
    YOUNG,
    waiting('ErrImagePull', 'failed to fetch anonymous token: unexpected status: 403 Forbidden'),
    saying('failed', '403', 'work'),
  ],
  [
    'an image with no command is the job’s fault',
    'present',
    YOUNG,
    waiting('CreateContainerError', 'failed to generate spec: no command specified'),
    saying('failed', 'no command', 'work'),
  ],
  [
    'what the runtime has mislaid is not the job’s fault',
    'present',
    YOUNG,
    waiting('CreateContainerError', 'failed to get sandbox container task: task 1f not found'),
    { state: 'present' },
  ],
  [
    'a registry that stays away ends the wait',
    'present',
    {},
    waiting('RegistryUnavailable'),
    saying('failed', 'RegistryUnavailable'),
  ],
  [
    'an image that stays unreadable ends the wait',
    'present',
    {},
    waiting('ImageInspectError'),
    saying('failed', 'ImageInspectError'),
  ],
  [
    'one failed pull is not yet a failure',
    'present',
    YOUNG,
    waiting('ImagePullBackOff', 'i/o timeout'),
    { state: 'present' },
  ],
  [
    'ten minutes of failed pulls blame nobody',
    'present',
    {},
    waiting('ErrImagePull'),
    saying('failed', 'ErrImagePull'),
  ],
  [
    'a missing image is the job’s fault',
    'present',
    YOUNG,
    waiting('ErrImagePull', 'app: not found'),
    saying('failed', 'not found', 'work'),
  ],
  [
    'a full disk is the host’s fault',
    'present',
    YOUNG,
    waiting('ErrImagePull', 'write /x: no space left on device'),
    saying('failed', 'no space', 'host'),
  ],
  [
    'an eviction for the job’s own disk use is its fault',
    'present',
    {},
    {
      phase: 'Failed',
      reason: 'Evicted',
      message: 'Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.',
    },
    saying('failed', 'Evicted', 'work'),
  ],
  [
    'a pod that the cluster removed may run elsewhere',
    'present',
    DELETED,
    { ...ended(143, 'Error'), conditions: [{ type: 'DisruptionTarget', status: 'True' }] },
    saying('failed', 'was deleted', 'host'),
  ],
  [
    'a pod that its node turns away fails',
    'present',
    {},
    { phase: 'Failed', reason: 'OutOfcpu' },
    saying('failed', 'OutOfcpu', 'host'),
  ],
  [
    'running out of memory is named',
    'present',
    {},
    ended(137, 'OOMKilled'),
    { ...saying('absent', 'OOMKilled'), exitCode: 137 },
  ],
  [
    'a pod that somebody deleted has not finished',
    'present',
    DELETED,
    ended(0, 'Completed'),
    saying('failed', 'was deleted', 'work'),
  ],
  [
    'a pod that is still stopping is not absent',
    'absent',
    DELETED,
    inState('Running', { running: {} }),
    undefined,
  ],
  [
    'an answer to a notice has a checkpoint and no exit code',
    'leaving',
    DELETED,
    ended(143, 'Error', 'c1\n'),
    { state: 'absent', checkpoint: 'c1' },
  ],
  [
    'the runtime’s message is no checkpoint',
    'leaving',
    DELETED,
    ended(128, 'StartError', 'no such file'),
    { state: 'absent' },
  ],
  [
    'a job that ended before its notice keeps its exit code',
    'leaving',
    {},
    ended(0, 'Completed'),
    { state: 'absent', exitCode: 0 },
  ],
] as const)('%s', ([, want, metadata, status, report]) => {
  expect(reportOnPod({ want } as Grant, { metadata, status: status as object }, NOW)).toEqual(report);
});
