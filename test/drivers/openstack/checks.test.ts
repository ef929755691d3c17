import { expect, it } from 'vitest';
import {
  checkFlavors,
  checkNovaConf,
  checkSettings,
  parseSettings,
} from '../../../src/drivers/openstack/hypervisors/checks.ts';

const GOOD = `\uFEFF[DEFAULT]\r
#ram_allocation_ratio = 1.5\r
enable_new_services: "False"\r
\r
[filter_scheduler]\r
enabled_filters = ComputeFilter,\r
    AggregateMultiTenancyIsolation\r
`;

const findingsWith = (more: string, cloudSize = 1000, hasBlazarFilter = false) =>
  checkSettings(parseSettings([GOOD, more]), cloudSize, hasBlazarFilter);

it('finds nothing in good settings', () => {
  expect(findingsWith('')).toEqual([]);
  expect(findingsWith('[scheduler]\nmax_placement_results=2000', 1001)).toEqual([]);
});

it.each([
  ['[filter_scheduler]\nenabled_filters=ComputeFilter', 'add AggregateMultiTenancyIsolation'],
  ['[DEFAULT]\nram_allocation_ratio=1.5', 'replace ram_allocation_ratio'],
  ['[DEFAULT]\nenable_new_services=true', 'set enable_new_services=false'],
  ['[scheduler]\nlimit_tenants_to_placement_aggregate=True', 'limit_tenants_to_placement_aggregate off'],
  ['[scheduler]\nmax_placement_results=999', 'sees only 999 of 1000 hosts'],
  [
    '[filter_scheduler]\nenabled_filters=AggregateMultiTenancyIsolation,BlazarFilter',
    'give the driver --blazar-filter',
  ],
])('names %j in a later file', (more, remedy) => {
  expect(findingsWith(more)).toEqual([expect.stringContaining(remedy)]);
});

it('does not pass settings that it could not read', async () => {
  expect(await checkNovaConf(['/no/such/nova.conf'], 1, false)).toEqual([
    expect.stringContaining('were not checked'),
  ]);
});

it('names a flavor that gets past a closed host, but none for bare metal', () => {
  const free = { 'resources:MEMORY_MB': '0' };
  const flavors = [
    { name: 'free', extra_specs: free },
    { name: 'metal', extra_specs: { ...free, 'resources:CUSTOM_METAL': '1' } },
    { name: 'small', extra_specs: {} },
  ];
  expect(checkFlavors(flavors)).toEqual([expect.stringContaining('The flavor free takes no memory')]);
});
