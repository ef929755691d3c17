import { expect, test } from 'vitest';
import type { Grant } from '../../../src/client/index.ts';
import { reportOnPod } from '../../../src/drivers/kubernetes/job-pod.ts';

const DELETED = { deletionTimestamp: new Date(0), deletionGracePeriodSeconds: 30 };
const inState = (phase, state) => ({ phase, containerStatuses: [{ name: 'job', state }] });
const ended = (exitCode, reason, message?) =>
  inState('Failed', { terminated: { exitCode, reason, message } });
const saying = (state, text) => ({ state, message: expect.stringContaining(text) });

test.for([
  [
    'one failed pull is not yet a failure',
    'present',
    {},
    inState('Pending', { waiting: { reason: 'ErrImagePull' } }),
    { state: 'present' },
  ],
  [
    'a pod that its node turns away fails',
    'present',
    {},
    { phase: 'Failed', reason: 'OutOfcpu' },
    saying('failed', 'OutOfcpu'),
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
    saying('failed', 'was deleted'),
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
  expect(reportOnPod({ want } as Grant, { metadata, status: status as object })).toEqual(report);
});
