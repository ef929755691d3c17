// Gives each job a cgroup of its own. The job's keeper stays outside it, where the OOM killer cannot pick it.
import { existsSync } from 'node:fs';
import { mkdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Log, messageOf } from '../../loop/backend.ts';
import { CGROUP_ROOT, inScope, setProperties, systemctl } from '../confinement/systemd.ts';

export interface JobGroup {
  /** The cgroup's folder, or null if the job has none. */
  readonly cgroup: string | null;
  /** The start of a command line, which enters the cgroup and then becomes the rest of the line. */
  readonly prefix: readonly string[];
}

/**
 * Runs a job in a systemd scope. The scope has a slice to itself, because an empty scope vanishes with its count
 * of OOM kills. A dash in a slice's name would nest the slice.
 */
export function jobScope(grant: string, properties: readonly string[]): JobGroup {
  const name = `leasehold-${grant.replace(/\W/g, '_')}`;
  const flags = [`--unit=${name}.scope`, `--slice=${name}.slice`, '--description=Leasehold job'];
  return { cgroup: `${CGROUP_ROOT}/leasehold.slice/${name}.slice`, prefix: inScope(flags, properties) };
}

function isSlice(group: string): boolean {
  return group.endsWith('.slice');
}

async function enableMemoryBelow(group: string): Promise<void> {
  const offered = await readFile(join(group, 'cgroup.controllers'), 'utf8').catch(() => '');
  if (!/\bmemory\b/.test(offered)) throw new Error(`${group} has no cgroup v2 memory controller`);
  const own = join(group, 'leasehold');
  await mkdir(own, { recursive: true });
  for (const each of [group, own]) await writeFile(join(each, 'cgroup.subtree_control'), '+memory');
}

/** Limits the memory of jobs on a host where systemd does not manage the cgroups. */
export class PlainCgroups {
  private readonly log: Log;
  private readonly root: string;
  private hasWarned = false;

  constructor(log: Log, root = CGROUP_ROOT) {
    this.log = log;
    this.root = root;
  }

  /** Makes a cgroup. If that is not allowed, it warns once, and the job has none. */
  async make(grant: string, memoryBytes: number | null): Promise<JobGroup> {
    const cgroup = join(this.root, 'leasehold', encodeURIComponent(grant));
    try {
      await enableMemoryBelow(this.root);
      await mkdir(cgroup, { recursive: true });
      if (memoryBytes !== null) {
        await writeFile(join(cgroup, 'memory.max'), String(memoryBytes));
        // A kernel that does not count swap has no such file.
        await writeFile(join(cgroup, 'memory.swap.max'), '0').catch(() => {});
      }
      return { cgroup, prefix: ['/bin/sh', '-c', 'echo $$ >"$0/cgroup.procs"; exec "$@"', cgroup] };
    } catch (error) {
      await removeCgroup(cgroup);
      if (!this.hasWarned) this.log('warn', `Jobs run with no memory limit: ${messageOf(error)}`);
      this.hasWarned = true;
      return { cgroup: null, prefix: [] };
    }
  }
}

export async function ranOutOfMemory(group: string): Promise<boolean> {
  return /^oom_kill [1-9]/m.test(await readFile(join(group, 'memory.events'), 'utf8').catch(() => ''));
}

/** Whether systemd was to start a job and did not. It is known only in the job's own boot. */
export function wasNeverStarted(group: string): boolean {
  return isSlice(group) && !existsSync(group);
}

/** Whether the text of a process's /proc/PID/cgroup puts it in this cgroup or below it. */
export function isInCgroup(text: string, group: string): boolean {
  return ['/', '\n'].some((end) => text.includes(`/${basename(group)}${end}`));
}

/** Kills every process in a cgroup at once, even one that is forking. Kernels before 5.14 cannot. */
export async function killCgroup(group: string): Promise<void> {
  await writeFile(join(group, 'cgroup.kill'), '1', { flag: 'r+' }).catch(() => {});
}

/** Lets a job's scope use other CPUs. A job that has just ended has no scope. */
export async function moveCgroup(group: string, cpus: readonly number[]): Promise<void> {
  const scope = basename(group).replace(/slice$/, 'scope');
  if (isSlice(group) && existsSync(join(group, scope))) await setProperties(scope, [`AllowedCPUs=${cpus}`]);
}

/** Removes a cgroup if it can. An empty one that stays behind does no harm. */
export async function removeCgroup(group: string): Promise<void> {
  await (isSlice(group) ? systemctl('stop', '--no-block', basename(group)) : rmdir(group)).catch(() => {});
}
