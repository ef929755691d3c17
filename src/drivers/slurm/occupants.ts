import type { Grant } from '../../client/index.ts';
import { groupBy } from '../../model/values/lists.ts';
import type { Pass } from '../loop/backend.ts';
import type { SlurmJob } from './cluster.ts';
import { isOwn, type Mirror, namePrefixOf } from './mirrors.ts';
import { type RunSlurm, refusalOf } from './programs.ts';

/** What becomes of others' jobs that still run on a lease's nodes at its start. */
export type OutsiderPolicy = 'requeue' | 'wait';

function isHolders({ user, account, reservation }: SlurmJob, mirror: Mirror): boolean {
  if (reservation !== undefined) return reservation === mirror.name;
  return mirror.users === '' ? account === mirror.accounts : user === mirror.users;
}

/** Whose jobs run on each node, by the mirrors. */
export class Occupants {
  private readonly jobsByNode: Map<string, { job: SlurmJob }[]>;
  private readonly holdersByNode: Map<string, { mirror: Mirror }[]>;
  private readonly mirrors: ReadonlyMap<string, Mirror>;
  private readonly jobs: readonly SlurmJob[];

  constructor(jobs: readonly SlurmJob[], mirrors: ReadonlyMap<string, Mirror>) {
    const begun = [...mirrors.values()].filter(({ hasBegun }) => hasBegun);
    const byNode = <T extends { node: string }>(items: T[]): Map<string, T[]> =>
      groupBy(items, ({ node }) => node);
    this.jobsByNode = byNode(jobs.flatMap((job) => job.nodes.map((node) => ({ node, job }))));
    this.holdersByNode = byNode(begun.flatMap((mirror) => mirror.nodes.map((node) => ({ node, mirror }))));
    this.mirrors = mirrors;
    this.jobs = jobs;
  }

  /** The jobs on a node that belong to none of those who hold it now. */
  outsidersOn(node: string): SlurmJob[] {
    const holders = this.holdersByNode.get(node) ?? [];
    return this.on(node).filter((job) => !holders.some(({ mirror }) => isHolders(job, mirror)));
  }

  isUsing(mirror: Mirror, node: string): boolean {
    return this.on(node).some((job) => isHolders(job, mirror));
  }

  /** Whether a lease still has a job on a node that it has given up. */
  lingers(grant: Grant): boolean {
    return this.outsidersOn(grant.provider).some(({ reservation }) =>
      reservation?.startsWith(namePrefixOf(grant)),
    );
  }

  /** The jobs that run in a lease, on a node that it has given up. */
  strays(): SlurmJob[] {
    return this.jobs.filter(({ reservation, nodes, isCompleting }) => {
      const mirror = isOwn(reservation) ? this.mirrors.get(reservation) : undefined;
      return mirror && !isCompleting && nodes.some((node) => !mirror.nodes.includes(node));
    });
  }

  private on(node: string): SlurmJob[] {
    return this.jobsByNode.get(node)?.map(({ job }) => job) ?? [];
  }
}

export async function cancel(
  run: RunSlurm,
  { act }: Pass,
  { id, user }: SlurmJob,
  why: string,
): Promise<void> {
  await refusalOf(act(`cancel job ${id} of ${user}: ${why}`, () => run('scancel', id)));
}

/** Slurm requeues only batch jobs that allow it. */
export async function evict(run: RunSlurm, pass: Pass, job: SlurmJob): Promise<void> {
  const why = 'it runs on a leased node';
  const requeuing = pass.act(`requeue job ${job.id} of ${job.user}: ${why}`, () =>
    run('scontrol', 'requeue', job.id),
  );
  if (/disabled|only batch/i.test((await refusalOf(requeuing)) ?? '')) await cancel(run, pass, job, why);
}
