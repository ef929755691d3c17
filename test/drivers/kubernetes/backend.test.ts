import { expect, test } from 'vitest';
import type { Grant, Provider } from '../../../src/client/index.ts';
import { inventoryOf } from '../../../src/drivers/kubernetes/backend.ts';

const lease = { lease: 'l', project: 'red', provider: 'n', want: 'present', state: 'present' };

function cordoned(grant, { ready = 'True', stored = 'up', grace = null, labels = {} } = {}) {
  const node = {
    metadata: { name: 'n', labels },
    spec: { unschedulable: true },
    status: { conditions: [{ type: 'Ready', status: ready }] },
  };
  const providers = [{ name: 'n', status: stored, grace } as Provider];
  return inventoryOf([node], { grants: [{ ...lease, ...grant } as Grant], providers })[0]?.status;
}

test.each([
  ['up under an active lease', {}, {}, 'up'],
  ['up under a job', { lease: undefined, job: 'j' }, {}, 'up'],
  ['up while a holder leaves', { want: 'absent' }, {}, 'up'],
  ['up while a slice changes', { state: null }, { labels: { 'slice.leasehold/red': 'true' } }, 'up'],
  ['down when only another node is leased', { provider: 'other' }, {}, 'down'],
  ['down before a lease', { want: 'upcoming' }, {}, 'down'],
  ['down when a lease has yet to get in', { state: null }, {}, 'down'],
  ['down under a lease if it is not Ready', {}, { ready: 'Unknown' }, 'down'],
  ['up again if it is Ready within its grace', {}, { stored: 'down', grace: {} }, 'up'],
  ['down once it has gone down', {}, { stored: 'down' }, 'down'],
])('a cordoned node is %s', (_, grant, node, status) => {
  expect(cordoned(grant, node)).toBe(status);
});
