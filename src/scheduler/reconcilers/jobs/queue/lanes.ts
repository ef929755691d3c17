import type { Job } from '../../../../model/job.ts';
import { type Candidates, candidatesOfAnySize } from '../../../placement/candidates/candidates.ts';
import type { Inventory } from '../../../state/inventory.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { State } from '../../../state/state.ts';
import type { Lane } from '../../../state/waiting.ts';

/** The providers that a job or a lane draws on, whatever the amounts. */
export function providersFor(inventory: Inventory, seeker: Lane | Job): Candidates {
  const known = inventory.memo('providers for jobs', () => new WeakMap<Lane | Job, Candidates>());
  let candidates = known.get(seeker);
  if (!candidates) {
    candidates = candidatesOfAnySize(inventory, seeker.demand);
    const homes = seeker.homes && new Set(seeker.homes);
    if (homes) candidates = candidates.narrowed(({ name }) => homes.has(name));
    known.set(seeker, candidates);
  }
  return candidates;
}

function meets(candidates: Candidates, schedules: ReadonlySet<Schedule>): boolean {
  if (candidates.all.length < schedules.size)
    return candidates.all.some((schedule) => schedules.has(schedule));
  for (const schedule of schedules) if (candidates.has(schedule)) return true;
  return false;
}

/** The lanes that draw on these providers or on those of these jobs, and all the lanes that compete with them. */
export function lanesAround(
  { inventory, waiting }: State,
  schedules: readonly Schedule[],
  jobs: readonly Job[],
): Lane[] {
  if (waiting.lanes.size <= 1) return [...waiting.lanes.values()];
  const reached = new Set(schedules);
  const reach = ({ all }: Candidates): void => {
    for (const schedule of all) reached.add(schedule);
  };
  new Set(jobs.map((job) => providersFor(inventory, job))).forEach(reach);
  const found = new Set<Lane>();
  for (let known = 0; known < reached.size; ) {
    known = reached.size;
    for (const lane of waiting.lanes.values()) {
      if (found.has(lane) || !meets(providersFor(inventory, lane), reached)) continue;
      found.add(lane);
      if (reached.size < inventory.size) reach(providersFor(inventory, lane));
    }
  }
  return [...found];
}
