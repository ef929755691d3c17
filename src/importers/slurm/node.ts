import { isByteClass } from '../../model/values/amounts.ts';
import { labelKeyOf } from '../inventory/roles.ts';
import { countAt, listAt, type SlurmFields, textAt } from './fields.ts';
import { readGres } from './gres.ts';

/** A Slurm node as a provider, for the importer and the driver alike. */
export interface SlurmNode {
  readonly name: string;
  /** Undefined where Slurm has not looked yet. `draining` takes no new jobs and still runs some. */
  readonly status: 'up' | 'draining' | 'drained' | 'down' | undefined;
  readonly resources: Readonly<Record<string, number | string>>;
  readonly labels: Readonly<Record<string, string | boolean>>;
  /** A Gres that makes no sense, of which nothing is counted. */
  readonly unreadGres: string | undefined;
}

/** Older versions mark a node that does not respond with `*`, one that is powered down with `~`, and up with `#`. */
function statusOf(state: string): SlurmNode['status'] {
  const isAsleep = /POWER|[~#%]/.test(state);
  const isSilent = /NOT_RESPONDING|NO_RESPOND|\*/.test(state) && !isAsleep;
  if (isSilent || /(?:^|\+)(?:DOWN|ERROR|FUTURE|INVAL)/.test(state)) return 'down';
  if (/DRAIN|FAIL/.test(state)) return /ALLOC|MIX|COMP|DRAINING|FAILING/.test(state) ? 'draining' : 'drained';
  return state === '' || state === 'UNKNOWN' ? undefined : 'up';
}

function cpusOf(fields: SlurmFields): number {
  const at = (key: string): number | undefined => countAt(fields, key);
  const sockets = at('Sockets') ?? (at('Boards') ?? 1) * (at('SocketsPerBoard') ?? 1);
  const threads = sockets * (at('CoresPerSocket') ?? 1) * (at('ThreadsPerCore') ?? 1);
  return at('CPUTot') ?? at('CPUs') ?? at('Procs') ?? threads;
}

export function featuresOf(fields: SlurmFields): string[] {
  return ['AvailableFeatures', 'Features', 'Feature'].flatMap((key) => listAt(fields, key));
}

/** A node has many features and partitions, so each is a label of its own: `feature.ib=true`. */
function marks(kind: string, names: readonly string[]): [string, boolean][] {
  return names.map((name) => [`${kind}.${labelKeyOf(name)}`, true]);
}

/** `gresTypes` are the kinds of Gres that slurm.conf declares. */
export function describeNode(
  name: string,
  fields: SlurmFields,
  gresTypes: ReadonlySet<string> = new Set(),
): SlurmNode {
  const gresText = textAt(fields, 'Gres') ?? '';
  const gres = readGres(gresText, gresTypes);
  const memoryMiB = countAt(fields, 'RealMemory');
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
      ...(memoryMiB ? { memory: `${memoryMiB}Mi` } : {}),
      ...Object.fromEntries(generic),
    },
    labels: {
      ...(arch && { arch }),
      ...(gres?.gpuTypes.length ? { gpu_model: gres.gpuTypes.join('+') } : {}),
      ...Object.fromEntries([
        ...marks('feature', featuresOf(fields)),
        ...marks('partition', listAt(fields, 'Partitions')),
      ]),
    },
    unreadGres: gres ? undefined : gresText,
  };
}
