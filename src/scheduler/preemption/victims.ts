import type { Job } from '../../model/job.ts';
import { compareScores, sortedBy, sumBy } from '../../model/values/lists.ts';
import { jobStopsAt } from '../state/agenda.ts';
import type { Load } from '../state/load.ts';
import type { Loan, Schedule } from '../state/schedule.ts';
import type { Doom } from './doom.ts';
import { earliestExit } from './readiness.ts';

/** An instant at which a provider's jobs must fit beside its claims. */
interface Squeeze {
  readonly schedule: Schedule;
  readonly time: number;
  readonly now: number;
  readonly doom: Doom;
}

/** The seconds, over all its copies, that a job would have run for nothing if it were reclaimed at `time`. */
export function workLost({ run, onReclaim }: Job, time: number): number {
  return run && onReclaim !== 'shelve' ? (time - run.start) * run.allocations.length : 0;
}

/** Whether a job will be gone for a lease at `time` with no further notice. */
export function leavesAnyway({ job }: Loan, schedule: Schedule, time: number, now: number): boolean {
  if (job.status === 'reclaiming') return earliestExit(job, now) <= time;
  return jobStopsAt(job) <= time - schedule.provider.reclaimMarginSeconds;
}

/** Those whose notice is for a later need and runs into this one's margin, if another job could still keep it. */
function lingering({ provider }: Schedule, loans: readonly Loan[], time: number, now: number): Set<Loan> {
  const keepsMargin = ({ job }: Loan): boolean =>
    earliestExit(job, now) <= time - provider.reclaimMarginSeconds;
  const isForLater = ({ job }: Loan): boolean =>
    job.status === 'reclaiming' && (job.run?.expectedUntil ?? time) > time;
  const hasChoice = loans.some((loan) => loan.job.status === 'running' && keepsMargin(loan));
  return new Set(hasChoice ? loans.filter((loan) => isForLater(loan) && !keepsMargin(loan)) : []);
}

/** Whether taking a job costs nothing more, as with a gang that must go for the sake of another host. */
function isLostAnyway(loan: Loan, { schedule, time, now, doom }: Squeeze): boolean {
  return leavesAnyway(loan, schedule, time, now) || (loan.job.status === 'running' && doom(loan.job) <= time);
}

/**
 * What comes first in choosing who gives way:
 * 1. those that are leaving anyway, unless they linger;
 * 2. those that can be gone in time, or else soonest;
 * 3. the lowest priority.
 */
function standingOf(loan: Loan, squeeze: Squeeze, lingers: boolean): number[] {
  const { job } = loan;
  return [
    Number(lingers || !isLostAnyway(loan, squeeze)),
    Math.max(squeeze.time, earliestExit(job, squeeze.now)),
    Number(lingers),
    Number(job.status !== 'reclaiming'),
    job.priority,
  ];
}

/** Between jobs of one standing: the least work lost, then the smallest gang, then the run that began last. */
function stakeOf({ job }: Loan, time: number): number[] {
  return [workLost(job, time), job.run?.allocations.length ?? 0, -(job.run?.start ?? 0), -job.serial];
}

/** Takes loans in order until the rest fit, then puts back each that still does. */
function takeUntilFit({ schedule, time }: Squeeze, inOrder: readonly Loan[], beside: Load): Loan[] {
  const staying = inOrder.reduce((sum, { load }) => sum.add(load), beside.copy());
  const fits = (): boolean => schedule.claimed.fits(time, time + 1, staying);
  const taken: Loan[] = [];
  for (const loan of inOrder) {
    if (fits()) break;
    staying.add(loan.load, -1);
    taken.push(loan);
  }
  return taken.reverse().filter(({ load }) => {
    staying.add(load);
    if (fits()) return false;
    staying.add(load, -1);
    return true;
  });
}

/**
 * The loans that must go for the claims, and for a load `beside` them that is not claimed yet. Within one
 * standing those with least at stake go, unless taking the largest first makes do with fewer.
 */
export function chooseVictims(
  squeeze: Squeeze,
  loans: readonly Loan[],
  beside = squeeze.schedule.shape.none(),
): Loan[] {
  const { schedule, time, now } = squeeze;
  if (loans.length === 1) return takeUntilFit(squeeze, loans, beside);
  // A host that is claimed whole has room for no tenant, which leaves nothing to choose.
  if (!schedule.claimed.fits(time, time + 1, schedule.shape.loadOf({ resources: {} }))) return [...loans];
  const late = lingering(schedule, loans, time, now);
  const standings = new Map(loans.map((loan) => [loan, standingOf(loan, squeeze, late.has(loan))]));
  const standing = (loan: Loan): number[] => standings.get(loan) as number[];
  const cheapestFirst = sortedBy(loans, (loan) => [...standing(loan), ...stakeOf(loan, time)]);
  const cheapest = takeUntilFit(squeeze, cheapestFirst, beside);
  if (cheapest.length <= 1) return cheapest;
  const { capacity } = schedule.shape;
  const sizeOf = ({ load: { row } }: Loan): number =>
    sumBy(row.keys(), (column) => (row[column] as number) / (capacity[column] || 1));
  const fewest = takeUntilFit(
    squeeze,
    sortedBy(cheapestFirst, (loan) => [...standing(loan), -sizeOf(loan)]),
    beside,
  );
  // Each list begins with its highest standing, and sparing that counts for more than numbers do.
  const costOf = (victims: Loan[]): number[] => [
    ...standing(victims[0] as Loan),
    sumBy(victims, (loan) => standing(loan)[0] as number),
  ];
  return compareScores(costOf(fewest), costOf(cheapest)) < 0 ? fewest : cheapest;
}

/** The jobs that would be reclaimed for a new claim, and for that alone. */
export function displacedBy(squeeze: Squeeze, load: Load, isWhole: boolean): Job[] {
  const { schedule, time, now, doom } = squeeze;
  const staying = [...schedule.loans.values()].filter(({ job }) =>
    job.status === 'reclaiming' ? earliestExit(job, now) > time : jobStopsAt(job) > time && doom(job) > time,
  );
  return (isWhole || staying.length === 0 ? staying : chooseVictims(squeeze, staying, load)).map(
    ({ job }) => job,
  );
}
