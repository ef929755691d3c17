// Names the settings of a cloud that would let someone past the leases, each with its remedy.
import { readFile } from 'node:fs/promises';
import { messageOf } from '../../loop/backend.ts';
import type { Flavor } from '../nova/flavors.ts';
import { type Aggregate, BLAZAR_ZONE_PREFIX, OWNER_KEY, TENANTS_KEY, tenantsOf } from './aggregates.ts';
import type { PoolState } from './pool.ts';

const USUAL_NOVA_CONF = '/etc/nova/nova.conf';
const ISOLATION_FILTER = 'AggregateMultiTenancyIsolation';
const DEFAULT_MOST_RESULTS = 1000;
const MOST_NAMED = 5;

/** Nova's settings, by `section.name`. */
type Settings = ReadonlyMap<string, string>;

/** Reads files as oslo.config does: a later value wins, quotes are dropped, and an indented line continues a value. */
export function parseSettings(texts: readonly string[]): Settings {
  const settings = new Map<string, string>();
  let section = '';
  for (const line of texts.flatMap((text) =>
    text
      .replace(/^\uFEFF/, '')
      .replace(/\r?\n[ \t]+(?=[^\s#;])/g, ' ')
      .split(/\r?\n/),
  )) {
    section = /^\[(.+)\]\s*$/.exec(line)?.[1]?.toLowerCase() ?? section;
    const [, name, value = ''] = /^(\w+)\s*[=:](.*)$/.exec(line) ?? [];
    if (name) settings.set(`${section}.${name}`, value.trim().replace(/^(["'])(.*)\1$/, '$2'));
  }
  return settings;
}

function named(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function checkSettings(settings: Settings, cloudSize: number, hasBlazarFilter: boolean): string[] {
  const isOn = (key: string, usually: boolean): boolean =>
    /^(?:true|yes|on|1)$/i.test(settings.get(key) || String(usually));
  const filters =
    settings
      .get('filter_scheduler.enabled_filters')
      ?.split(',')
      .map((name) => name.trim()) ?? [];
  const mostResults = Number(settings.get('scheduler.max_placement_results') || DEFAULT_MOST_RESULTS);
  const findings = [
    !filters.includes(ISOLATION_FILTER) &&
      `Any project can boot on a host that is leased whole; add ${ISOLATION_FILTER} to [filter_scheduler] enabled_filters`,
    Number(settings.get('default.ram_allocation_ratio')) > 0 &&
      'Nova reopens the hosts that the driver closes, so a holder of slices can boot any flavor; replace ram_allocation_ratio with initial_ram_allocation_ratio',
    isOn('default.enable_new_services', true) &&
      'A new host takes any project’s servers before it is in the pool; set enable_new_services=false',
    isOn('scheduler.limit_tenants_to_placement_aggregate', false) &&
      'A lease confines its whole project to the leased hosts; turn [scheduler] limit_tenants_to_placement_aggregate off',
    cloudSize > mostResults &&
      `The scheduler sees only ${mostResults} of ${cloudSize} hosts, and may miss a leased one; raise [scheduler] max_placement_results`,
    filters.includes('BlazarFilter') &&
      !hasBlazarFilter &&
      'BlazarFilter keeps holders off their whole hosts; give the driver --blazar-filter, or remove the filter',
    !filters.includes('BlazarFilter') &&
      hasBlazarFilter &&
      'Nova ignores the hint "reservation"; add BlazarFilter to [filter_scheduler] enabled_filters, or leave out --blazar-filter',
  ];
  return findings.filter((finding) => finding !== false);
}

/** Nova's API does not tell its settings, so they are read from its files. */
export async function checkNovaConf(
  paths: readonly string[] | undefined,
  cloudSize: number,
  hasBlazarFilter: boolean,
): Promise<string[]> {
  try {
    const texts = await Promise.all((paths ?? [USUAL_NOVA_CONF]).map((path) => readFile(path, 'utf8')));
    return checkSettings(parseSettings(texts), cloudSize, hasBlazarFilter);
  } catch (error) {
    return [
      `Nova’s settings were not checked (${messageOf(error)}); give a copy of its nova.conf with --nova-conf`,
    ];
  }
}

function missingPool(name: string): string {
  return `There is no aggregate ${name}, so no hypervisor can be leased; run "openstack aggregate create ${name}" and add hosts, or give --pool`;
}

export function checkPool(
  name: string,
  { pool, aggregates, hosts, unusable }: PoolState,
  hasBlazarFilter: boolean,
): string[] {
  if (!pool) return [missingPool(name)];
  const members = new Set(pool.hosts);
  const findingsOn = (aggregate: Aggregate): string[] => {
    const shared = aggregate.hosts.filter((host) => members.has(host));
    const { [OWNER_KEY]: owner, availability_zone: zone } = aggregate.metadata;
    if (shared.length === 0 || owner === name) return [];
    const tenants = aggregate === pool ? [] : tenantsOf(aggregate);
    return [
      tenants.length > 0 &&
        `The aggregate ${aggregate.name} lets ${named(tenants)} onto ${named(shared)}; remove its ${TENANTS_KEY}, or take those hosts out of it`,
      hasBlazarFilter &&
        zone !== undefined &&
        `The zone ${zone} keeps ${named(shared)} from being leased whole with --blazar-filter; ${zone.startsWith(BLAZAR_ZONE_PREFIX) ? 'delete' : 'take them out of'} the aggregate ${aggregate.name}`,
    ].filter((finding) => finding !== false);
  };
  const pinned = hosts
    .filter(({ isInPool, inventories }) => isInPool && !inventories.VCPU)
    .map((host) => host.name);
  return [
    ...aggregates.flatMap(findingsOn),
    ...(unusable.length > 0
      ? [
          `${named(unusable)} in the pool cannot be leased; take Ironic’s services out of it, and run "nova-manage cell_v2 discover_hosts" for new hosts`,
        ]
      : []),
    ...(pinned.length > 0
      ? [
          `${named(pinned)} can be leased only whole, for lack of shared vCPUs; set [compute] cpu_shared_set there`,
        ]
      : []),
  ];
}

/** A closed host has no memory on offer, which stops every flavor that asks for some. Bare metal asks for no vCPUs either. */
export function checkFlavors(flavors: readonly Flavor[]): string[] {
  const passing = flavors.filter(
    ({ extra_specs: specs }) =>
      specs['resources:MEMORY_MB'] === '0' &&
      !Object.keys(specs).some((key) => key.startsWith('resources:CUSTOM_')),
  );
  return passing.map(
    ({ name }) =>
      `The flavor ${name} takes no memory, so a holder of slices can boot it beyond the lease; remove its resources:MEMORY_MB=0`,
  );
}
