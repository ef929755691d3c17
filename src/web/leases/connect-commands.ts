// Builds the commands with which a holder reaches a lease's capacity.

import type { Allocation, Lease, Provider } from '../../client/index.ts';
import { chooseGpusCommand } from '../../model/host-commands.ts';
import { labelValueOf, PROJECT_KEY, SLICE_LABEL, SLICES_TAINT } from '../../model/values/kubernetes-names.ts';
import { groupBy } from '../../model/values/lists.ts';
import { shellQuoted } from '../../model/values/quoting.ts';

/** How a provider is reached. `other` means that it has a third-party driver. */
export type AccessMethod = 'ssh' | 'kubernetes' | 'openstack' | 'slurm' | 'other' | 'unenforced';

/** A copy that is neither broken nor a standby, with the user who gets it. */
export interface UsableCopy extends Omit<Allocation, 'user'> {
  readonly user: string | null;
  readonly isSlice: boolean;
}

/** The access method for each value of the `runs` label, which a driver sets on its hosts. */
const ACCESS_METHODS = new Map<unknown, AccessMethod>([
  ['command', 'ssh'],
  ['image', 'kubernetes'],
  ['sbatch', 'slurm'],
]);

export function accessMethodOf({ driver, labels }: Pick<Provider, 'driver' | 'labels'>): AccessMethod {
  if (driver === null) return 'unenforced';
  return labels.openstack === 'hypervisor' ? 'openstack' : (ACCESS_METHODS.get(labels.runs) ?? 'other');
}

export function usableCopies(lease: Lease): UsableCopy[] {
  return lease.reservations.flatMap(({ allocations, resources }) =>
    allocations
      .filter(({ role, broken }) => !role && !broken)
      .map((each) => ({ ...each, user: each.user ?? lease.user, isSlice: resources !== undefined })),
  );
}

/**
 * Returns the commands for each host. A host may not confine a login to its GPUs, so a slice also gets a
 * command that selects them.
 */
export function sshCommands(
  copies: readonly UsableCopy[],
  login: string,
): { ssh: string; gpus: string | null }[] {
  return Array.from(
    groupBy(copies, ({ provider }) => provider),
    ([host, here]) => {
      const gpus = here.flatMap(({ isSlice, items }) => (isSlice && items?.gpu) || []);
      return {
        ssh: `ssh ${shellQuoted(`${login}@${host}`)}`,
        gpus: gpus.length > 0 ? chooseGpusCommand(gpus) : null,
      };
    },
  );
}

/**
 * Returns the command that submits a job to a lease. Slurm never starts a job whose time limit reaches into the
 * node's next lease. With a deadline and a minimum, Slurm cuts the limit to what is left when the job starts.
 * `date` writes the deadline in the time zone in which `sbatch` reads it.
 */
export function sbatchCommand({ id, end }: Lease, login: string): string {
  const limit = end ? ` --deadline=$(date -d @${Date.parse(end) / 1000} +%FT%T) --time-min=1` : '';
  return `sbatch --reservation=${shellQuoted(`leasehold-${id}-${login}`)}${limit} job.sh`;
}

/**
 * Returns what a pod's spec needs to run on whole nodes or on slices. Values are quoted, because YAML would
 * read `no` and `1` as other types.
 */
export function podSpec(project: string, isSlice: boolean): string {
  const value = labelValueOf(project);
  return isSlice
    ? `nodeSelector: { ${SLICE_LABEL}${value}: "true" }\ntolerations: [{ key: ${SLICES_TAINT} }]`
    : `nodeSelector: { ${PROJECT_KEY}: "${value}" }\ntolerations: [{ key: ${PROJECT_KEY}, value: "${value}" }]`;
}

/** Returns the commands that boot a server, one for each reservation that has a copy on these hosts. */
export function serverCommands({ reservations }: Lease, hosts: ReadonlySet<string>): string[] {
  return reservations
    .filter(({ allocations }) => allocations.some(({ provider }) => hosts.has(provider)))
    .map(({ id, resources }) => {
      const place = resources === undefined ? `--flavor FLAVOR --hint reservation=${id}` : `--flavor ${id}`;
      return `openstack server create ${place} --image IMAGE --network NETWORK NAME`;
    });
}
