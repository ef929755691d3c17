import { expect, test } from 'vitest';
import { hasDevicesFor } from '../../../src/drivers/kubernetes/job-pod.ts';
import { Namespaces } from '../../../src/drivers/kubernetes/pods.ts';
import { requestsOf, surplusOn } from '../../../src/drivers/kubernetes/slices.ts';
import { warningsAbout } from '../../../src/drivers/kubernetes/warnings.ts';

const [GPU, SHARED] = ['nvidia.com/gpu', 'nvidia.com/gpu.shared'];
const cpus = (cpu, more = {}) => ({ name: `c${cpu}`, resources: { requests: { cpu } }, ...more });
const sidecar = (cpu) => cpus(cpu, { restartPolicy: 'Always' });
const namespaces = new Namespaces([{ metadata: { name: 'red', labels: { 'leasehold/project': 'red' } } }]);
const slice = (project, resources) => ({ project, resources, want: 'present', whole: false });

test.each([
  [
    'an init container beside earlier sidecars only',
    { initContainers: [sidecar(1), cpus(8), sidecar(2)] },
    {},
    9,
  ],
  ['all sidecars beside the containers', { initContainers: [sidecar(1), cpus(3), sidecar(2)] }, {}, 7],
  [
    'its own request, with the overhead',
    { resources: { requests: { cpu: 6 } }, overhead: { cpu: '250m' } },
    {},
    6.25,
  ],
  ['what it has not yet given back', {}, { containerStatuses: [cpus(5, { name: 'c4' })] }, 5],
])('a pod holds %s', (_, spec, status, cpu) => {
  expect(requestsOf({ spec: { containers: [cpus(4)], ...spec }, status }).get('cpu')).toBe(cpu);
});

test.each([
  ['a device that nobody has leased', { cpu: 1 }, { 'vpc.amazonaws.com/pod-eni': 1 }, {}, true],
  ['what is left of a device whose plugin restarts', { cpu: 1 }, { 'rdma/hca': 1 }, {}, true],
  ['another project’s device', { cpu: 1 }, { 'rdma/hca': 2 }, {}, false],
  ['a shared GPU that nobody has leased', { gpu: 1 }, { [SHARED]: 1 }, { [SHARED]: 8 }, false],
  ['its replica, under the name of a GPU', { [SHARED]: 1 }, { [GPU]: 1 }, { [GPU]: 8 }, true],
  ['a whole GPU for a replica', { [SHARED]: 1 }, { [GPU]: 1 }, { [GPU]: 1, [SHARED]: 8 }, false],
])('a slice is checked for %s', (_, held, requests, devices, stays) => {
  const node = {
    status: { capacity: { 'rdma/hca': 2, ...devices }, allocatable: { cpu: 8, 'rdma/hca': 0 } },
  };
  const pod = { metadata: { namespace: 'red' }, spec: { containers: [{ resources: { requests } }] } };
  const holders = [slice('red', held), slice('blue', { 'rdma/hca': 1 })];
  expect(surplusOn(node, holders, [pod], namespaces).size).toBe(stays ? 0 : 1);
});

test('a job waits for its GPU while the plugin restarts, and does not start without it', () => {
  const offering = (count) =>
    hasDevicesFor({ resources: { cpu: 1, gpu: 1 } }, { status: { allocatable: { [GPU]: count } } });
  expect([offering('0'), offering('1')]).toEqual([false, true]);
});

test('a resource claim is warned of on a sliced node only', () => {
  const pods = [{ metadata: { namespace: 'red', name: 'dra' }, spec: { resourceClaims: [{ name: 'gpu' }] } }];
  const under = (whole) => warningsAbout({ pods, namespaces, grants: [{ ...slice('red', {}), whole }] });
  expect([under(true), under(false)]).toEqual([[], [expect.stringContaining('red/dra has resource claims')]]);
});
