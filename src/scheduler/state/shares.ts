/**
 * Counts what each project and each person has borrowed. Their **share** is the largest fraction that they have of
 * any one class of the site. For example, 2 of 8 GPUs with 16 of 512 CPUs is a share of 1/4.
 */

import { SortedList } from '../../capacity/sorted-list.ts';
import type { Job, RunningJob } from '../../model/job.ts';
import { HOSTS, type ProviderShare } from '../../model/limit.ts';
import { totalOf } from '../../model/usage.ts';
import { type Resources, UNIT } from '../../model/values/amounts.ts';
import type { Inventory } from './inventory.ts';

/** Whose jobs count together. The programs of a project count as one person. */
export type Submitter = Pick<Job, 'project' | 'user'>;

/** Amounts by class. A class of which there is none has no entry. */
export type Amounts = ReadonlyMap<string, number>;

export const NO_AMOUNTS: Amounts = new Map();

function addTo(sum: Map<string, number>, amounts: Resources, times: number): Map<string, number> {
  for (const [name, amount] of Object.entries(amounts)) {
    const total = (sum.get(name) ?? 0) + times * amount;
    if (total === 0) sum.delete(name);
    else sum.set(name, total);
  }
  return sum;
}

export function plus(amounts: Amounts, more: Resources, times = 1): Amounts {
  return addTo(new Map(amounts), more, times);
}

function count<K>(sums: Map<K, Map<string, number>>, key: K, amounts: Resources, sign: 1 | -1): void {
  const sum = addTo(sums.get(key) ?? new Map(), amounts, sign);
  if (sum.size > 0) sums.set(key, sum);
  else sums.delete(key);
}

/** Names a project, or with `user` one of its people. A name has no space, so no two keys are the same. */
export function sideKeyOf(project: string, user?: string | null): string {
  return user === undefined ? project : `${project} ${user ?? ''}`;
}

function byStart(a: RunningJob, b: RunningJob): number {
  return a.run.start - b.run.start || a.serial - b.serial;
}

/**
 * The index of what borrowers run on or have claimed. A job that has had its notice no longer counts. What a
 * project has of its own providers counts among its people, but not between projects.
 */
export class Shares {
  private readonly byProject = new Map<string, Map<string, number>>();
  private readonly byPerson = new Map<string, Map<string | null, Map<string, number>>>();
  /** The running jobs that can be shelved, of each project and of each person, by when their runs began. */
  private readonly shelvable = new Map<string, SortedList<RunningJob>>();
  private readonly inventory: Inventory;

  constructor(inventory: Inventory) {
    this.inventory = inventory;
  }

  get projects(): ReadonlyMap<string, Amounts> {
    return this.byProject;
  }

  peopleOf(project: string): ReadonlyMap<string | null, Amounts> {
    return this.byPerson.get(project) ?? new Map();
  }

  ofProject({ project }: Submitter): Amounts {
    return this.byProject.get(project) ?? NO_AMOUNTS;
  }

  ofPerson({ project, user }: Submitter): Amounts {
    return this.byPerson.get(project)?.get(user) ?? NO_AMOUNTS;
  }

  /** Returns the share that these amounts are, from 0 to 1. */
  shareOf(amounts: Amounts): number {
    const site = this.inventory.memo('total amounts', () => this.siteAmounts());
    let share = 0;
    for (const [name, amount] of amounts) share = Math.max(share, amount / (site.get(name) ?? Infinity));
    return share;
  }

  /** Returns when the longest run began that a project, or one of its people, could have shelved. */
  oldestShelvableRun(project: string, user?: string | null): number {
    return this.shelvable.get(sideKeyOf(project, user))?.first()?.run.start ?? Infinity;
  }

  indexRun(job: RunningJob, isIn: boolean): void {
    if (job.status !== 'running' || job.onReclaim !== 'shelve') return;
    for (const key of [sideKeyOf(job.project), sideKeyOf(job.project, job.user)]) {
      const runs = this.shelvable.get(key) ?? new SortedList(byStart);
      if (isIn) runs.insert(job);
      else runs.remove(job);
      if (runs.first()) this.shelvable.set(key, runs);
      else this.shelvable.delete(key);
    }
  }

  /** Counts a job's allocations on one provider, which has this owner. */
  index(job: Job, allocations: readonly ProviderShare[], owner: string | null, isIn: boolean): void {
    if (job.status === 'reclaiming') return;
    const [amounts, sign] = [totalOf(allocations), isIn ? 1 : -1] as const;
    const people = this.byPerson.get(job.project) ?? new Map();
    count(people, job.user, amounts, sign);
    if (people.size > 0) this.byPerson.set(job.project, people);
    else this.byPerson.delete(job.project);
    if (owner !== job.project) count(this.byProject, job.project, amounts, sign);
  }

  /** Counts the jobs on a provider again, once it has another owner. */
  ownerChanged(provider: string, before: string | null, after: string | null): void {
    const { loans, claims } = this.inventory.get(provider);
    for (const { job, allocations } of [...loans.values(), ...claims.values()]) {
      this.index(job, allocations, before, false);
      this.index(job, allocations, after, true);
    }
  }

  private siteAmounts(): Amounts {
    const site = new Map<string, number>();
    for (const { shape, provider } of this.inventory.matching()) {
      addTo(site, shape.resources, 1);
      if (provider.kind === 'host') addTo(site, { [HOSTS]: UNIT }, 1);
    }
    return site;
  }
}
