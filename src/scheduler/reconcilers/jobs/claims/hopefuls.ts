import { comesBefore, type Job } from '../../../../model/job.ts';
import type { View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { Entry, Line } from '../../../state/waiting.ts';
import { earlier, isAlive, isSmaller } from '../queue/heads.ts';
import { lanesAround } from '../queue/lanes.ts';
import { Plan } from '../queue/plan.ts';

function linesOf({ state }: View, project: string): Line[] {
  return [...state.waiting.lanes.values()].flatMap(({ lines }) => lines.get(project) ?? []);
}

/** The first job with no claim in each of a project's lines, if it comes before this job of the project. */
export function waitingBefore(view: View, job: Job): Job[] {
  return linesOf(view, job.project)
    .flatMap(
      (line) =>
        line.first(
          () => true,
          (entry) => !entry.job.claim,
        )?.job ?? [],
    )
    .filter((other) => comesBefore(other, job) < 0);
}

/**
 * Offers a project's waiting jobs that have no claim to `place`, by priority and then by age. One that is at
 * least as large as a job that found no place is passed over unseen, so a long queue costs little.
 */
export function offerInTurn(view: View, project: string, place: (job: Job) => boolean): void {
  const stuckIn = new Map<Line, Entry[]>(linesOf(view, project).map((line) => [line, []]));
  const frontOf = ([line, stuck]: [Line, Entry[]]): Hopeful | undefined => {
    const entry = line.first(
      (size) => stuck.every((each) => isSmaller(size, each)),
      ({ job }) => !job.claim && isAlive(view, job),
    );
    return entry && { entry, stuck, rank: [-entry.job.priority, entry.serial] };
  };
  const next = (): Hopeful | undefined => Array.from(stuckIn, frontOf).reduce(earlier, undefined);
  for (let front = next(); front; front = next()) if (!place(front.entry.job)) front.stuck.push(front.entry);
}

interface Hopeful {
  readonly entry: Entry;
  /** The jobs of its line that found no place. */
  readonly stuck: Entry[];
  readonly rank: readonly number[];
}

/** The providers on which room is held for a head of the queue that comes before this job. */
export function heldBefore(view: View, job: Job): Set<Schedule> {
  const plan = new Plan(view, lanesAround(view.state, [], [job]));
  for (let front = plan.next(); front && front.entry.job.id !== job.id; front = plan.next())
    plan.reserve(front);
  return new Set(plan.holds.keys());
}
