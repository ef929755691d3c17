/**
 * Decides whose turn it is. Projects take turns, and within a project its people do. Whoever has the smallest share
 * is next, and of those with equal shares, the one whose last turn is longest ago.
 */

import { claimOf, type Job } from '../../../../model/job.ts';
import type { GroupTurns, PersonTurn, Project } from '../../../../model/people.ts';
import { totalOf } from '../../../../model/usage.ts';
import { findProject } from '../../../access/rights.ts';
import type { Draft } from '../../../state/draft.ts';
import { groupKeyOf, type QueueGroup } from '../../../state/job-queue.ts';
import { plus } from '../../../state/shares.ts';
import type { State } from '../../../state/state.ts';
import { providersInDoubt } from '../../../transitions/quarantine.ts';
import { providersOfJob } from '../gaps.ts';

/** A project's record remembers its last turn in this many queue groups. */
const GROUPS_REMEMBERED = 16;
/** It remembers the turns of this many people, and of all others who still wait. */
const PEOPLE_REMEMBERED = 8;

function turnsOf({ records }: State, { project }: Job): Project['turns'] {
  return records.projects.get(project)?.turns ?? null;
}

/** Returns the turns of a job's project in a group. The stored name of a group is `lane`. */
function turnsIn(state: State, job: Job, groupKey: string): GroupTurns | undefined {
  return turnsOf(state, job)?.led.find(({ lane }) => lane === groupKey);
}

function lastTurnOf({ user }: Job, turns: readonly PersonTurn[] | undefined): number {
  return turns?.find((turn) => turn.user === user)?.seq ?? 0;
}

/** Returns the share of a job's project, without what the job itself has claimed. */
function projectShare({ shares, inventory }: State, job: Job): number {
  const claimed = claimOf(job)?.allocations.filter(
    ({ provider }) => inventory.get(provider).provider.owner !== job.project,
  );
  return shares.shareOf(claimed ? plus(shares.ofProject(job), totalOf(claimed), -1) : shares.ofProject(job));
}

/** Returns the share of a job's submitter, without what the job itself has claimed. */
function personShare({ shares }: State, job: Job): number {
  const claimed = claimOf(job)?.allocations;
  return shares.shareOf(claimed ? plus(shares.ofPerson(job), totalOf(claimed), -1) : shares.ofPerson(job));
}

/**
 * Whether a job could go to a provider on which only its submitter's launches have failed. Someone whose jobs all
 * fail holds nothing and would always be next, so a broken provider would fail their whole queue and never be blamed.
 */
function wouldProveNothing({ inventory }: State, job: Job): boolean {
  return providersInDoubt(inventory, job).some((schedule) => providersOfJob(inventory, job).has(schedule));
}

/**
 * Ranks jobs of one group, each of which is first for its person or for its project:
 * 1. the highest priority;
 * 2. a job that keeps its turn, because capacity has stood idle or been cleared for it;
 * 3. a job that can show whether a provider is at fault;
 * 4. the smallest share;
 * 5. a job that was reclaimed, since its turn had come already;
 * 6. the last turn that is longest ago;
 * 7. the oldest job.
 */
function rankOf(
  state: State,
  job: Job,
  turns: GroupTurns | undefined,
  share: number,
  lastTurn: number,
): number[] {
  const keepsTurn = turns?.keptFor === job.serial;
  return [
    -job.priority,
    Number(!keepsTurn),
    Number(wouldProveNothing(state, job)),
    share,
    job.reclaims > 0 ? -1 : lastTurn,
    job.serial,
  ];
}

export function rankAmongPeople(
  state: State,
  job: Job,
  key: string,
  share = personShare(state, job),
): number[] {
  const turns = turnsIn(state, job, key);
  return rankOf(state, job, turns, share, lastTurnOf(job, turns?.people));
}

export function rankAmongProjects(
  state: State,
  job: Job,
  key: string,
  share = projectShare(state, job),
): number[] {
  const turns = turnsIn(state, job, key);
  return rankOf(state, job, turns, share, turns?.seq ?? 0);
}

/** Ranks the heads of different groups. With equal shares, the one that has been first in its project longest wins. */
export function rankAmongGroups(state: State, job: Job, key: string): number[] {
  const turns = turnsIn(state, job, key);
  const firstSince = Math.max(job.serial, job.reclaims > 0 ? 0 : (turns?.seq ?? 0));
  const shares = [projectShare(state, job), personShare(state, job)];
  return [-job.priority, Number(turns?.keptFor !== job.serial), ...shares, firstSince, job.serial];
}

/** Ranks a project's jobs on its own providers, where the jobs of all its groups compete as one queue. */
export function rankAmongOwners(state: State, job: Job): number[] {
  const led = turnsOf(state, job)?.led ?? [];
  const keepsTurn = led.some(({ keptFor }) => keptFor === job.serial);
  const lastTurn = Math.max(0, ...led.map(({ people }) => lastTurnOf(job, people)));
  return [-job.priority, Number(!keepsTurn), personShare(state, job), lastTurn, job.serial];
}

/** Backfill has turns of its own, so that nobody loses the head of the queue by backfilling. */
export function backfillRank(state: State, job: Job): number[] {
  const turns = turnsOf(state, job);
  const ofPerson = [personShare(state, job), lastTurnOf(job, turns?.backfilledBy)];
  return [-job.priority, projectShare(state, job), turns?.backfilled ?? 0, ...ofPerson, job.serial];
}

function afterTurnOf(
  job: Job,
  seq: number,
  turns: readonly PersonTurn[],
  groups: readonly (QueueGroup | undefined)[],
): PersonTurn[] {
  const isWaiting = ({ user }: PersonTurn): boolean =>
    groups.some((group) => group?.byProject.get(job.project)?.has(user));
  return [{ user: job.user, seq }, ...turns.filter(({ user }) => user !== job.user)].filter(
    (turn, index) => index < PEOPLE_REMEMBERED || isWaiting(turn),
  );
}

function withGroupTurns(project: Project, turns: GroupTurns): Project {
  const elsewhere = project.turns?.led.filter(({ lane }) => lane !== turns.lane) ?? [];
  const led = [turns, ...elsewhere].slice(0, GROUPS_REMEMBERED);
  return { ...project, turns: { backfilled: 0, ...project.turns, led } };
}

/** Sends the project and the person of a job that is about to start to the back. Someone who waits alone is rarely written. */
export function takeTurn(draft: Draft, job: Job, isHead: boolean): void {
  releaseTurn(draft, job);
  const { groups } = draft.state.waiting;
  const project = findProject(draft, job.project);
  if (!project || (isHead && job.reclaims > 0)) return;
  const lane = groupKeyOf(job);
  const [group, turns] = [groups.get(lane), turnsIn(draft.state, job, lane)];
  const people = (isHead ? turns?.people : project.turns?.backfilledBy) ?? [];
  const isAlone = groups.size === 1 && group?.byProject.size === 1 && group.queues.size === 1;
  const seq = draft.nextSeq;
  if (isAlone && people[0]?.user === job.user) return;
  if (isHead) {
    const taken = { ...turns, lane, seq, people: afterTurnOf(job, seq, people, [group]) };
    draft.put('projects', withGroupTurns(project, taken));
  } else {
    const backfilledBy = afterTurnOf(job, seq, people, [...groups.values()]);
    draft.put('projects', {
      ...project,
      turns: { led: [], ...project.turns, backfilled: seq, backfilledBy },
    });
  }
}

/**
 * Lets a job that cannot start yet keep its turn. Shares fall as jobs leave for it, so others would soon come first
 * and take what it has gathered, and a large job would never start.
 */
export function keepTurn(draft: Draft, job: Job): void {
  const lane = groupKeyOf(job);
  const [project, turns] = [findProject(draft, job.project), turnsIn(draft.state, job, lane)];
  if (!project || turns?.keptFor === job.serial) return;
  draft.put('projects', withGroupTurns(project, { lane, seq: 0, ...turns, keptFor: job.serial }));
}

/** A job that starts has used the turn that it kept, and does not get it back if it is reclaimed. */
function releaseTurn(draft: Draft, job: Job): void {
  const [project, turns] = [findProject(draft, job.project), turnsIn(draft.state, job, groupKeyOf(job))];
  if (!project || turns?.keptFor !== job.serial) return;
  const { keptFor: _, ...rest } = turns;
  draft.put('projects', withGroupTurns(project, rest));
}
