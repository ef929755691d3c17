import { expect, it } from 'vitest';
import { leasableAddresses } from '../../../src/drivers/openstack/pools/address-ranges.ts';

const subnet = (tags: string[], cidr = '203.0.113.0/24') => ({
  id: 's1',
  name: 'outside',
  cidr,
  gateway_ip: '203.0.113.1',
  allocation_pools: [{ start: '203.0.113.100', end: '203.0.113.199' }],
  tags,
});

it("offers the pool's ranges once each, without the gateway", () => {
  const tags = [
    'lab:203.0.113.1-203.0.113.3',
    'lab: 203.0.113.3 – 203.0.113.4',
    'lab:203.0.113.254',
    'other:203.0.113.9',
    'lab',
  ];
  const { subnets, problems } = leasableAddresses([subnet(tags)], 'lab');
  expect([...subnets.keys()].sort()).toEqual(['203.0.113.2', '203.0.113.254', '203.0.113.3', '203.0.113.4']);
  expect(problems).toEqual([]);
});

it.each([
  ['203.0.113.10-49', undefined, 'write one like'],
  ['', undefined, 'write one like'],
  ['203.0.113.9-203.0.113.5', undefined, 'swap its ends'],
  ['203.0.113.250-203.0.113.255', undefined, 'within 203.0.113.1-203.0.113.254'],
  ['203.0.113.90-203.0.113.100', undefined, '203.0.113.100-203.0.113.199 to anyone'],
  ['203.0.113.9', '2001:db8::/64', 'an IPv4 subnet'],
  ['10.0.0.1-10.200.0.0', '10.0.0.0/8', 'itemsPerClass'],
])('leaves out the range "%s", and says why', (range, cidr, reason) => {
  expect(leasableAddresses([subnet([`lab:${range}`], cidr)], 'lab')).toEqual({
    subnets: new Map(),
    problems: [expect.stringContaining(reason)],
  });
});
