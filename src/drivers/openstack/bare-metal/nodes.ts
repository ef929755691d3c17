// Reads Ironic's nodes, and describes those of the pool as providers. Placement would be a minute behind.
import type { NamedProviderRequest } from '../../../client/index.ts';
import { traitLabels } from '../hypervisors/pool.ts';
import type { FlavorSize } from '../nova/flavors.ts';
import type { Cloud } from '../rest/cloud.ts';

export interface Node {
  /** Also its hypervisor's name in Nova, its provider's id in Placement, and its provider's name in Leasehold. */
  readonly uuid: string;
  readonly name: string | null;
  readonly provision_state: string;
  readonly target_provision_state: string | null;
  readonly power_state: string | null;
  readonly maintenance: boolean;
  readonly retired: boolean;
  readonly resource_class: string | null;
  readonly conductor_group: string;
  readonly traits: readonly string[];
  readonly properties: Readonly<Record<string, unknown>>;
  readonly instance_uuid: string | null;
  /** The Keystone project that may see the node and power it. */
  readonly lessee: string | null;
}

const FIELDS: readonly (keyof Node)[] = [
  'uuid',
  'name',
  'provision_state',
  'target_provision_state',
  'power_state',
  'maintenance',
  'retired',
  'resource_class',
  'conductor_group',
  'traits',
  'properties',
  'instance_uuid',
  'lessee',
];

/** The one class of a node. Its sizes are only labels, because no slice can be placed on it. */
export const NODE_CLASS = 'node';

/** The states of a node that is free or that has a server. */
const IN_SERVICE = /^(?:available|active|deploy|wait call-back|deleting|(?:un)?rescu|servic)/;
/** Nova needs a flavor to have a size, even if Ironic does not know the node's. */
const UNKNOWN_SIZE: FlavorSize = { vcpus: 1, ram: 1024, disk: 10 };

/** Returns Placement's name for a site's own trait or class, by the rule that Nova uses. */
export function customName(name: string): string {
  return `CUSTOM_${name.replace(/[^0-9A-Za-z]+/g, '_').toUpperCase()}`;
}

/** The pool is marked by a trait, because a node's lessee may edit its `extra`. */
export function poolTrait(pool: string): string {
  return customName(`leasehold_${pool}`);
}

export async function readNodes(cloud: Cloud): Promise<Node[]> {
  if (!(await cloud.has('baremetal'))) return [];
  return cloud.baremetal.list('/nodes', 'nodes', { fields: FIELDS.join() });
}

export function nameOf({ name, uuid }: Node): string {
  return name ?? uuid;
}

/** Whether a node works. One that is being cleaned for its next server does. */
export function isInService(node: Node): boolean {
  const { provision_state: state, target_provision_state: target } = node;
  const isBeingCleaned = (state === 'cleaning' || state === 'clean wait') && target === 'available';
  // Nova deploys no node whose power Ironic cannot read.
  const isPowerKnown = node.power_state !== null && node.power_state !== 'error';
  return !node.maintenance && !node.retired && isPowerKnown && (IN_SERVICE.test(state) || isBeingCleaned);
}

/** The driver sets a lessee for each lease and job, so a server on a node without one is outside the calendar. */
export function hasStranger({ instance_uuid, lessee, provision_state }: Node): boolean {
  return lessee === null && (instance_uuid !== null || provision_state === 'active');
}

function knownSize({ properties }: Node): Partial<FlavorSize> {
  const sizes = { vcpus: properties.cpus, ram: properties.memory_mb, disk: properties.local_gb };
  const numbers = Object.entries(sizes).map(([part, size]) => [part, Math.floor(Number(size))] as const);
  return Object.fromEntries(numbers.filter(([, size]) => size > 0));
}

/** Returns the largest size that all of these nodes have. */
export function sizeOf(nodes: readonly Node[]): FlavorSize {
  const least = (part: keyof FlavorSize): number =>
    Math.min(...nodes.map((node) => knownSize(node)[part] ?? UNKNOWN_SIZE[part]));
  return { vcpus: least('vcpus'), ram: least('ram'), disk: least('disk') };
}

export function providerOf(node: Node): NamedProviderRequest {
  const { uuid, resource_class, conductor_group, traits, properties } = node;
  const { vcpus, ram, disk } = knownSize(node);
  const isBookable = isInService(node) && resource_class && !hasStranger(node);
  return {
    name: uuid,
    status: isBookable ? 'up' : 'down',
    resources: { [NODE_CLASS]: 1 },
    labels: {
      ...traitLabels(traits),
      ...(vcpus && { cpu: vcpus }),
      ...(ram && { memory: ram * 2 ** 20 }),
      ...(disk && { disk: disk * 2 ** 30 }),
      ...(resource_class && { resource_class }),
      ...(conductor_group && { conductor_group }),
      ...(typeof properties.cpu_arch === 'string' && { cpu_arch: properties.cpu_arch }),
      node_name: nameOf(node),
      hypervisor_type: 'ironic',
      runs: 'image',
    },
    // A node is torn down and cleaned between two servers.
    reclaimMargin: '10m',
    confirmWithin: '30m',
  };
}
