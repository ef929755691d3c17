import { mkdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Log, messageOf } from '../../loop/backend.ts';

async function enableMemoryBelow(group: string): Promise<void> {
  const offered = await readFile(join(group, 'cgroup.controllers'), 'utf8').catch(() => '');
  if (!/\bmemory\b/.test(offered)) throw new Error(`${group} has no cgroup v2 memory controller`);
  const own = join(group, 'leasehold');
  await mkdir(own, { recursive: true });
  for (const each of [group, own]) await writeFile(join(each, 'cgroup.subtree_control'), '+memory');
}

/**
 * Gives each job a cgroup that limits its memory. They are outside the agent's own cgroup, because systemd
 * cannot restart a service whose cgroup has children.
 */
export class Cgroups {
  private readonly log: Log;
  private readonly root: string;
  private hasWarned = false;

  constructor(log: Log, root = '/sys/fs/cgroup') {
    this.log = log;
    this.root = root;
  }

  /**
   * Moves a process into a new cgroup, and returns its folder. If that is not allowed, it warns once and
   * returns null.
   */
  async confine(name: string, pid: number, memoryBytes: number | undefined): Promise<string | null> {
    const group = join(this.root, 'leasehold', name);
    try {
      await enableMemoryBelow(this.root);
      await mkdir(group, { recursive: true });
      if (memoryBytes) {
        await writeFile(join(group, 'memory.max'), String(memoryBytes));
        // A kernel that does not count swap has no such file.
        await writeFile(join(group, 'memory.swap.max'), '0').catch(() => {});
      }
      await writeFile(join(group, 'cgroup.procs'), String(pid));
      return group;
    } catch (error) {
      await removeCgroup(group);
      if (!this.hasWarned) this.log('warn', `Jobs run with no memory limit: ${messageOf(error)}`);
      this.hasWarned = true;
      return null;
    }
  }
}

export async function ranOutOfMemory(group: string): Promise<boolean> {
  return /^oom_kill [1-9]/m.test(await readFile(join(group, 'memory.events'), 'utf8').catch(() => ''));
}

/** Removes a cgroup if it can. An empty one that stays behind does no harm. */
export async function removeCgroup(group: string): Promise<void> {
  await rmdir(group).catch(() => {});
}
