import { ParseError } from '../model/refusal.ts';
import { isByteClass, UNIT } from '../model/values/amounts.ts';
import { quote } from '../model/values/quoting.ts';
import type { LabelValue } from '../model/values/selectors.ts';

type Quantities = Readonly<Record<string, string | number>>;

/** The fields of a Kubernetes Node from which the importer and the driver make a provider. */
interface KubernetesNode {
  readonly metadata?: { readonly name?: string; readonly labels?: Readonly<Record<string, string>> };
  readonly spec?: { readonly unschedulable?: boolean };
  readonly status?: {
    readonly allocatable?: Quantities;
    readonly capacity?: Quantities;
    readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  };
}

export interface NodeProvider {
  readonly name: string;
  readonly status: 'up' | 'down';
  readonly resources: Record<string, number>;
  readonly labels: Record<string, LabelValue>;
}

const CLASSES = new Map([
  ['cpu', 'cpu'],
  ['memory', 'memory'],
  ['ephemeral-storage', 'disk'],
  ['nvidia.com/gpu', 'gpu'],
  ['amd.com/gpu', 'gpu'],
  ['gpu.intel.com/i915', 'gpu'],
]);

/** NVIDIA's name for a turn on a GPU that several pods share. It is not a `gpu`, which is a card of one's own. */
export const SHARED_GPU = 'nvidia.com/gpu.shared';
/** NVIDIA and GKE say in these labels into how many replicas each GPU is divided. */
const REPLICA_LABELS = ['nvidia.com/gpu.replicas', 'cloud.google.com/gke-max-shared-clients-per-gpu'];

const SHORT_KEYS = new Map([
  ['kubernetes.io/arch', 'arch'],
  ['kubernetes.io/os', 'os'],
  ['topology.kubernetes.io/region', 'region'],
  ['topology.kubernetes.io/zone', 'zone'],
  ['node.kubernetes.io/instance-type', 'instance_type'],
  ['nvidia.com/gpu.product', 'model'],
  ['amd.com/gpu.product-name', 'model'],
]);

/**
 * Matches the labels to leave out: obsolete ones, those that discovery tools write by the hundred, and the
 * driver's own.
 */
const NOISE =
  /^(?:(?:.*\.)?(?:beta\.kubernetes\.io|node\.kubernetes\.io|nvidia\.com|amd\.com|leasehold)|kubernetes\.io)\//;
/** This is below a provider's limit on labels, so that an administrator can add some. */
const MOST_LABELS = 96;

/**
 * Returns the class of a Kubernetes resource. A device plugin's resource, such as `rdma/hca`, keeps its name.
 * Pod slots and huge pages have no class.
 */
export function classOf(resource: string): string | undefined {
  return CLASSES.get(resource) ?? (/^[a-z].*\//i.test(resource) ? resource : undefined);
}

/** Adds up lists of Kubernetes resources by class, in bytes or whole units. */
export function amountsOf(...lists: readonly Quantities[]): Map<string, number> {
  const amounts = new Map<string, number>();
  for (const [resource, quantity] of lists.flatMap((list) => Object.entries(list))) {
    const name = classOf(resource);
    if (name === undefined) continue;
    const sum = (amounts.get(name) ?? 0) + readQuantity(quantity);
    if (sum > 0) amounts.set(name, isByteClass(name) ? Math.floor(sum) : Math.round(sum * UNIT) / UNIT);
  }
  return amounts;
}

function labelsOf(labels: Readonly<Record<string, string>>): Record<string, LabelValue> {
  const all = Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1));
  const vram = Math.round(Number(labels['nvidia.com/gpu.memory']) / 1024);
  const short = all.filter(([key]) => SHORT_KEYS.has(key)).map(([key, text]) => [SHORT_KEYS.get(key), text]);
  // A role is a label with no value.
  const own = all
    .filter(([key]) => !NOISE.test(key) && !SHORT_KEYS.has(key))
    .map(([key, text]) => [key, text || true]);
  return Object.fromEntries(
    [...short, ...(vram > 0 && vram < Infinity ? [['vram', vram]] : []), ...own].slice(0, MOST_LABELS),
  );
}

/** Whether the node's plugin lists shared replicas under their own name, so that its other GPUs are whole. */
export function namesSharedGpus({ status }: KubernetesNode): boolean {
  return amountsOf(status?.capacity ?? status?.allocatable ?? {}).has(SHARED_GPU);
}

/** Returns a node's resources by class. By default, NVIDIA's plugin lists shared replicas as if they were GPUs. */
function resourcesOf(node: KubernetesNode): Map<string, number> {
  const { metadata, status } = node;
  const listed = status?.allocatable ?? status?.capacity ?? {};
  const isShared = REPLICA_LABELS.some((key) => Number(metadata?.labels?.[key]) > 1);
  if (!isShared || namesSharedGpus(node)) return amountsOf(listed);
  const { 'nvidia.com/gpu': replicas = 0, ...others } = listed;
  return amountsOf(others, { [SHARED_GPU]: replicas });
}

/**
 * Describes a node as a provider. A node that is cordoned or not Ready is down, since a holder's pods would
 * not start on it.
 */
export function providerOf(node: KubernetesNode): NodeProvider {
  const { metadata, spec, status } = node;
  const isReady = status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True');
  return {
    name: metadata?.name ?? '',
    status: isReady && !spec?.unschedulable ? 'up' : 'down',
    resources: Object.fromEntries(resourcesOf(node)),
    labels: labelsOf(metadata?.labels ?? {}),
  };
}

const QUANTITY = /^\+?(\d+(?:\.\d*)?|\.\d+)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_PREFIXES = 'num kMGTPE';
/** This limit is far above Kubernetes' own 2⁶³, and far below where a sum of quantities would overflow. */
const TOO_LARGE = 1e30;

/** Returns the value of a Kubernetes quantity, such as `7910m`, `30770604Ki` or `129e6`. */
export function readQuantity(text: string | number): number {
  const [, digits, binary, decimal, exponent = 0] = QUANTITY.exec(String(text).trim()) ?? [];
  if (digits === undefined)
    throw new ParseError(`${quote(text)} is not a Kubernetes quantity; write it like 8, 500m or 64Gi`);
  const value = binary
    ? Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : Number(`${digits}e${decimal ? 3 * (DECIMAL_PREFIXES.indexOf(decimal) - 3) : exponent}`);
  if (value < TOO_LARGE) return value;
  throw new ParseError(`${quote(text)} is too large; check its digits and its unit`);
}
