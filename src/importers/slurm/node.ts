import { GPU } from '../../model/provider.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { sumBy } from '../../model/values/lists.ts';
import { className } from '../../model/wire/names.ts';
import { labelKeyOf } from '../inventory/roles.ts';
import { countAt, listAt, type SlurmFields, textAt } from './fields.ts';

/** A Slurm node as a provider, for the importer and the driver alike. */
export interface SlurmNode {
  readonly name: string;
  /**
   * The status is undefined if Slurm has not checked the node yet. A `draining` node takes no new jobs but
   * still runs some.
   */
  readonly status: 'up' | 'draining' | 'drained' | 'down' | undefined;
  readonly resources: Readonly<Record<string, number | string>>;
  readonly labels: Readonly<Record<string, string | boolean>>;
  /** The node's Gres (generic resources) if it could not be read. None of it is then counted. */
  readonly unreadGres: string | undefined;
}

/**
 * Translates a node's state. Older versions of Slurm add a mark to it:
 * - `*` if the node does not respond;
 * - `~` if it is powered down;
 * - `#` if it is powering up.
 */
function statusOf(state: string): SlurmNode['status'] {
  const isAsleep = /POWER|[~#%]/.test(state);
  const isSilent = /NOT_RESPONDING|NO_RESPOND|\*/.test(state) && !isAsleep;
  if (isSilent || /(?:^|\+)(?:DOWN|ERROR|FUTURE|INVAL)/.test(state)) return 'down';
  if (/DRAIN|FAIL/.test(state)) return /ALLOC|MIX|COMP|DRAINING|FAILING/.test(state) ? 'draining' : 'drained';
  return state === '' || state === 'UNKNOWN' ? undefined : 'up';
}

/** Counts the CPUs in a list of numbers and ranges, such as `0-3,8`. */
function sizeOfCpuList(items: readonly string[]): number {
  return sumBy(items, (item) => {
    const [, first, last = first] = /^(\d{1,6})(?:-(\d{1,6}))?$/.exec(item) ?? [];
    return first === undefined ? 0 : Math.abs(Number(last) - Number(first)) + 1;
  });
}

/** Returns the CPUs that jobs can have, without those that Slurm keeps for the system. */
function cpusOf(fields: SlurmFields): number {
  const at = (key: string): number | undefined => countAt(fields, key);
  const sockets = at('Sockets') ?? (at('Boards') ?? 1) * (at('SocketsPerBoard') ?? 1);
  const cores = sockets * (at('CoresPerSocket') ?? 1);
  const threadsPerCore = at('ThreadsPerCore') ?? 1;
  const all = at('CPUTot') ?? at('CPUs') ?? at('Procs') ?? cores * threadsPerCore;
  // A site may count a core as one CPU, whatever its threads.
  const cpusPerCore = all === cores ? 1 : threadsPerCore;
  const kept = (at('CoreSpecCount') ?? 0) * cpusPerCore || sizeOfCpuList(listAt(fields, 'CpuSpecList'));
  return at('CPUEfctv') ?? Math.max(0, all - kept);
}

export function featuresOf(fields: SlurmFields): string[] {
  return ['AvailableFeatures', 'Features', 'Feature'].flatMap((key) => listAt(fields, key));
}

/** A node has many features and partitions, so each is a label of its own: `feature.ib=true`. */
function flagLabels(kind: string, names: readonly string[]): [string, boolean][] {
  return names.map((name) => [`${kind}.${labelKeyOf(name)}`, true]);
}

/** Describes a node as a provider. `gresTypes` are the kinds of Gres that slurm.conf declares. */
export function describeNode(
  name: string,
  fields: SlurmFields,
  gresTypes: ReadonlySet<string> = new Set(),
): SlurmNode {
  const gresText = textAt(fields, 'Gres') ?? '';
  const gres = readGres(gresText, gresTypes);
  const memoryMiB = (countAt(fields, 'RealMemory') ?? 0) - (countAt(fields, 'MemSpecLimit') ?? 0);
  const arch = textAt(fields, 'Arch');
  const generic = [...(gres?.counts ?? [])].map(([key, count]) => [
    key,
    isByteClass(key) ? `${count}B` : count,
  ]);
  return {
    name,
    status: statusOf(textAt(fields, 'State')?.toUpperCase() ?? ''),
    resources: {
      cpu: cpusOf(fields),
      ...(memoryMiB > 0 ? { memory: `${memoryMiB}Mi` } : {}),
      ...Object.fromEntries(generic),
    },
    labels: {
      ...(arch && { arch }),
      ...(gres?.gpuTypes.length ? { gpu_model: gres.gpuTypes.join('+') } : {}),
      ...Object.fromEntries([
        ...flagLabels('feature', featuresOf(fields)),
        ...flagLabels('partition', listAt(fields, 'Partitions')),
      ]),
    },
    unreadGres: gres ? undefined : gresText,
  };
}

/** Matches `name[:type][:no_consume][:count]`, where a count's suffix is a power of 1,024. */
const ITEM =
  /^([\w-]+)(?::(?!no_consume(?::|$))(?![\d.]+[kmgtp]?$)([a-z\d][\w.+-]*))?(:no_consume)?(?::(\d{1,15})([kmgtp])?)?$/i;
/** Matches the note on which sockets a device is near, as in `gpu:8(S:0-1)`. */
const AFFINITY = /\([^()]*\)/g;
/** These kinds of Gres are shares of GPUs that are counted already. */
const GPU_SHARES = ['mps', 'shard'];

interface Gres {
  readonly counts: ReadonlyMap<string, number>;
  readonly gpuTypes: readonly string[];
}

/**
 * Reads a node's generic resources, or returns null if it cannot. Only GPUs and the names in `declared` may
 * omit the count, which is then 1.
 */
function readGres(text: string, declared: ReadonlySet<string>): Gres | null {
  const counts = new Map<string, number>();
  const gpuTypes = new Set<string>();
  for (const item of text.replace(AFFINITY, '').split(',').filter(Boolean)) {
    const [, word = '', type, isUnlimited, digits, suffix] = ITEM.exec(item) ?? [];
    const name = word.toLowerCase();
    if (!className.safeParse(name).success || name === 'cpu' || name === 'memory') return null;
    if (isUnlimited || GPU_SHARES.includes(name)) continue;
    if (digits === undefined && name !== GPU && !declared.has(name)) return null;
    const count = Number(digits ?? 1) * 1024 ** ' kmgtp'.indexOf(suffix?.toLowerCase() ?? ' ');
    if (count > 0) counts.set(name, (counts.get(name) ?? 0) + count);
    if (count > 0 && name === GPU && type) gpuTypes.add(type);
  }
  return { counts, gpuTypes: [...gpuTypes].sort() };
}
