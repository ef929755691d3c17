import type { Grant } from '../../client/index.ts';
import { groupBy } from '../../model/values/lists.ts';
import type { SlurmJob } from './cluster.ts';
import type { Change } from './programs.ts';
import { isOwn, namePrefixOf, type WantedReservation } from './wanted-reservations.ts';

/** What happens to other people's jobs that still run on a lease's nodes at its start. */
export type OutsiderPolicy = 'requeue' | 'wait';

function isHolders({ user, account, reservation }: SlurmJob, wanted: WantedReservation): boolean {
  if (reservation !== undefined) return reservation === wanted.name;
  return wanted.users === '' ? account === wanted.accounts : user === wanted.users;
}

/** Tells which Slurm jobs on each node belong to its leases, and which do not. */
export class Occupants {
  private readonly jobsByNode: Map<string, { job: SlurmJob }[]>;
  private readonly holdersByNode: Map<string, { wanted: WantedReservation }[]>;
  private readonly wantedByName: ReadonlyMap<string, WantedReservation>;
  private readonly jobs: readonly SlurmJob[];

  constructor(jobs: readonly SlurmJob[], wantedByName: ReadonlyMap<string, WantedReservation>) {
    const begun = [...wantedByName.values()].filter(({ hasBegun }) => hasBegun);
    const byNode = <T extends { node: string }>(items: T[]): Map<string, T[]> =>
      groupBy(items, ({ node }) => node);
    this.jobsByNode = byNode(jobs.flatMap((job) => job.nodes.map((node) => ({ node, job }))));
    this.holdersByNode = byNode(begun.flatMap((wanted) => wanted.nodes.map((node) => ({ node, wanted }))));
    this.wantedByName = wantedByName;
    this.jobs = jobs;
  }

  /** Returns the jobs on a node that belong to none of its present holders. */
  outsidersOn(node: string): SlurmJob[] {
    const holders = this.holdersByNode.get(node) ?? [];
    return this.on(node).filter((job) => !holders.some(({ wanted }) => isHolders(job, wanted)));
  }

  isUsing(wanted: WantedReservation, node: string): boolean {
    return this.on(node).some((job) => isHolders(job, wanted));
  }

  /** Whether a lease still has a job on a node that it has given up. */
  lingers(grant: Grant): boolean {
    return this.outsidersOn(grant.provider).some(({ reservation }) =>
      reservation?.startsWith(namePrefixOf(grant)),
    );
  }

  /** Returns the jobs that run in a lease's reservation on a node that the lease has given up. */
  strays(): SlurmJob[] {
    return this.jobs.filter(({ reservation, nodes, isCompleting }) => {
      const wanted = isOwn(reservation) ? this.wantedByName.get(reservation) : undefined;
      return wanted && !isCompleting && nodes.some((node) => !wanted.nodes.includes(node));
    });
  }

  private on(node: string): SlurmJob[] {
    return this.jobsByNode.get(node)?.map(({ job }) => job) ?? [];
  }
}

export async function cancel(change: Change, { id, user }: SlurmJob, why: string): Promise<void> {
  await change(`cancel job ${id} of ${user}: ${why}`, ['scancel', id]);
}

/** Slurm requeues only batch jobs that allow it. */
const CANNOT_REQUEUE = /disabled|only batch/i;

/** Requeues a job, or else cancels it. */
export async function evict(change: Change, job: SlurmJob): Promise<void> {
  const why = 'it runs on a leased node';
  const description = `requeue job ${job.id} of ${job.user}: ${why}`;
  const refusal = await change(description, ['scontrol', 'requeue', job.id], CANNOT_REQUEUE);
  if (CANNOT_REQUEUE.test(refusal ?? '')) await cancel(change, job, why);
}
