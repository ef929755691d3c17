/** Decides which queue groups compete for providers, and finds the head of each. */

import { claimOf, hasLapsed, type Job, type WaitingJob, workKindOf } from '../../../../model/job.ts';
import { HOSTS } from '../../../../model/limit.ts';
import { type Resources, UNIT } from '../../../../model/values/amounts.ts';
import { compareScores } from '../../../../model/values/lists.ts';
import { type Candidates, candidatesOfAnySize } from '../../../placement/candidates/candidates.ts';
import type { View } from '../../../state/draft.ts';
import type { Inventory } from '../../../state/inventory.ts';
import type { QueueEntry, QueueGroup } from '../../../state/job-queue.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { State } from '../../../state/state.ts';
import { narrowedFor } from '../gaps.ts';
import type { Opening, PassClaims } from '../serve.ts';
import { openingFor } from './opening.ts';
import { rankAmongGroups, rankAmongPeople, rankAmongProjects } from './turns.ts';

/** Returns the providers that a job or a queue group draws on, whatever amounts it asks for. */
export function providersFor(inventory: Inventory, seeker: QueueGroup | Job): Candidates {
  const known = inventory.memo('providers for jobs', () => new WeakMap<QueueGroup | Job, Candidates>());
  let candidates = known.get(seeker);
  if (!candidates) {
    candidates = narrowedFor(
      seeker,
      candidatesOfAnySize(inventory, { ...seeker.demand, work: workKindOf(seeker) }),
    );
    known.set(seeker, candidates);
  }
  return candidates;
}

/** Returns the least that one copy of a job adds to a share, wherever it runs. */
export function leastAmountsOf(inventory: Inventory, job: Job): Resources {
  const { resources, where = '' } = job.demand;
  if (resources) return resources;
  return inventory.memo(`smallest host ${where}`, () => {
    const shapes = inventory
      .matching(where)
      .flatMap(({ provider, shape }) => (provider.kind === 'host' ? shape : []));
    const least = (name: string): number =>
      shapes.reduce((amount, shape) => Math.min(amount, shape.amountOf(name)), Infinity);
    return {
      ...Object.fromEntries(shapes[0]?.classes.map((name) => [name, least(name)]) ?? []),
      [HOSTS]: UNIT,
    };
  });
}

function overlaps(candidates: Candidates, schedules: ReadonlySet<Schedule>): boolean {
  if (candidates.all.length < schedules.size)
    return candidates.all.some((schedule) => schedules.has(schedule));
  for (const schedule of schedules) if (candidates.has(schedule)) return true;
  return false;
}

/** Returns the groups that draw on these providers or on those of these jobs, and all groups that compete with them. */
export function competingGroups(
  { inventory, waiting }: State,
  schedules: readonly Schedule[],
  jobs: readonly Job[],
): QueueGroup[] {
  if (waiting.groups.size <= 1) return [...waiting.groups.values()];
  const reached = new Set(schedules);
  const reach = ({ all }: Candidates): void => {
    for (const schedule of all) reached.add(schedule);
  };
  new Set(jobs.map((job) => providersFor(inventory, job))).forEach(reach);
  const found = new Set<QueueGroup>();
  for (let known = 0; known < reached.size; ) {
    known = reached.size;
    for (const group of waiting.groups.values()) {
      if (found.has(group) || !overlaps(providersFor(inventory, group), reached)) continue;
      found.add(group);
      if (reached.size < inventory.size) reach(providersFor(inventory, group));
    }
  }
  return [...found];
}

/** Returns the one with the lower rank, or the first if they tie. */
export function lowerRanked<T extends { readonly rank: readonly number[] }>(
  a: T | undefined,
  b: T | undefined,
): T | undefined {
  return a && (!b || compareScores(a.rank, b.rank) <= 0) ? a : b;
}

/** The job whose turn it is in a queue group. */
export interface QueueHead {
  readonly group: QueueGroup;
  readonly entry: QueueEntry;
  readonly rank: readonly number[];
}

/** Returns the head of a group, leaving out jobs that are at least as large as one that is `stuck`. */
export function headOfGroup(
  { state, now }: View,
  group: QueueGroup,
  stuck: readonly QueueEntry[] = [],
): QueueHead | undefined {
  let head: QueueHead | undefined;
  for (const people of group.byProject.values()) {
    let first: QueueHead | undefined;
    for (const queue of people.values()) {
      const entry = queue.first((job) => !hasLapsed(job, now), stuck);
      first = lowerRanked(
        first,
        entry && { group, entry, rank: rankAmongPeople(state, entry.job, group.key) },
      );
    }
    head = lowerRanked(
      head,
      first && { ...first, rank: rankAmongProjects(state, first.entry.job, group.key) },
    );
  }
  return head && { group, entry: head.entry, rank: rankAmongGroups(state, head.entry.job, group.key) };
}

const MAX_HEADS = 16;
const MAX_HEADS_IN_GROUP = 4;
/** If a head starts later than this, the next smaller job of its group becomes a head too. */
const FAR_OFF_SECONDS = 7 * 86_400;

/** Walks through the heads of several groups in order. */
export class QueueHeads {
  /** The heads that could not start, in order. */
  readonly blocked: WaitingJob[] = [];
  private readonly view: View;
  private readonly heads: Map<QueueGroup, QueueHead | undefined>;
  private readonly stuck = new Map<QueueGroup, QueueEntry[]>();

  constructor(view: View, groups: readonly QueueGroup[]) {
    this.view = view;
    this.heads = new Map(groups.map((group) => [group, headOfGroup(view, group)]));
  }

  /** Returns the first head. It stays the same until `moveBeyond` is called for it. */
  current(): QueueHead | undefined {
    if (this.blocked.length >= MAX_HEADS) return undefined;
    return [...this.heads.values()].reduce(lowerRanked, undefined);
  }

  /** Moves on from a head that cannot start now, and returns the opening to keep for it. */
  moveBeyond({ group, entry }: QueueHead, passClaims: PassClaims): Opening | null {
    const { view } = this;
    // A job with a stored claim has its place already.
    const opening = claimOf(entry.job) ? null : openingFor(view, entry.job, passClaims);
    const stuck = [...(this.stuck.get(group) ?? []), entry];
    const isFarOff = !opening || opening.start > view.now + FAR_OFF_SECONDS;
    const hasAnotherHead = isFarOff && stuck.length < MAX_HEADS_IN_GROUP;
    this.blocked.push(entry.job);
    this.stuck.set(group, stuck);
    this.heads.set(group, hasAnotherHead ? headOfGroup(view, group, stuck) : undefined);
    return opening;
  }
}
