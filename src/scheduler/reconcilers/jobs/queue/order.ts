/** Decides which queue groups compete for providers, and whose turn it is among their jobs. */

import { claimOf, hasLapsed, type Job, type WaitingJob, workKindOf } from '../../../../model/job.ts';
import { compareScores } from '../../../../model/values/lists.ts';
import { findProject } from '../../../access/rights.ts';
import { type Candidates, candidatesOfAnySize } from '../../../placement/candidates/candidates.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { Inventory } from '../../../state/inventory.ts';
import { groupKeyOf, type QueueEntry, type QueueGroup } from '../../../state/job-queue.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { State } from '../../../state/state.ts';
import { narrowedFor } from '../gaps.ts';
import type { Opening, PassClaims } from '../serve.ts';
import { openingFor } from './opening.ts';

/** A project's record remembers its last turn in this many queue groups. */
const GROUPS_REMEMBERED = 16;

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

/** Returns the sequence number of the last turn that a job's project had in a group. The stored name of a group is `lane`. */
function lastTurn({ records }: State, { project }: Job, groupKey: string): number {
  return records.projects.get(project)?.turns?.led.find(({ lane }) => lane === groupKey)?.seq ?? 0;
}

/**
 * Ranks jobs of one group that are each first in their project:
 * 1. the highest priority;
 * 2. a job that was reclaimed, since its turn had come already;
 * 3. the project whose last turn in this group is longest ago;
 * 4. the oldest job.
 */
export function rankInGroup(state: State, job: Job, groupKey: string): number[] {
  return [-job.priority, job.reclaims > 0 ? -1 : lastTurn(state, job, groupKey), job.serial];
}

/** Ranks the heads of different groups by priority, and then by how long each has been first in its project. */
function rankAmongGroups(state: State, job: Job, groupKey: string): number[] {
  const firstSince = Math.max(job.serial, job.reclaims > 0 ? 0 : lastTurn(state, job, groupKey));
  return [-job.priority, firstSince, job.serial];
}

/** Projects take separate turns at backfill, so that a project does not lose the head of the queue by backfilling. */
export function backfillRank({ records }: State, job: Job): number[] {
  return [-job.priority, records.projects.get(job.project)?.turns?.backfilled ?? 0, job.serial];
}

/** Sends the project of a job that is about to start to the back. A project that waits alone is rarely written to. */
export function takeTurn(draft: Draft, job: Job, isHead: boolean): void {
  const { waiting } = draft.state;
  const project = findProject(draft, job.project);
  if (!project || (isHead && job.reclaims > 0)) return;
  const key = groupKeyOf(job);
  const { led = [], backfilled = 0 } = project.turns ?? {};
  const elsewhere = led.filter(({ lane }) => lane !== key);
  const isAlone = waiting.groups.size === 1 && waiting.groups.get(key)?.byProject.size === 1;
  if (isAlone && (isHead ? elsewhere.length < led.length : backfilled > 0)) return;
  const seq = draft.nextSeq;
  const turns = isHead
    ? { led: [{ lane: key, seq }, ...elsewhere].slice(0, GROUPS_REMEMBERED), backfilled }
    : { led, backfilled: seq };
  draft.put('projects', { ...project, turns });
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
  for (const queue of group.byProject.values()) {
    const entry = queue.first((job) => !hasLapsed(job, now), stuck);
    head = lowerRanked(head, entry && { group, entry, rank: rankInGroup(state, entry.job, group.key) });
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
