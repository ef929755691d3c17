import { sortedBy } from '../../model/lists.ts';
import { jobStopsAt } from '../state/agenda.ts';
import type { Loan, Schedule } from '../state/schedule.ts';
import { earliestExit } from './readiness.ts';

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

/**
 * The order in which jobs give way:
 * 1. those that are leaving anyway, unless they linger;
 * 2. those that can be gone in time, or else soonest;
 * 3. the lowest priority;
 * 4. the least work lost: those that are shelved, then the run that began last.
 */
function rankOf(loan: Loan, schedule: Schedule, time: number, now: number, lingers: boolean): number[] {
  const { job } = loan;
  return [
    Number(lingers || !leavesAnyway(loan, schedule, time, now)),
    Math.max(time, earliestExit(job, now)),
    Number(lingers),
    Number(job.status !== 'reclaiming'),
    job.priority,
    Number(job.onReclaim !== 'shelve'),
    -(job.run?.start ?? 0),
    -job.serial,
  ];
}

/** The loans that must go for the claims at `time`: taken in order until the rest fit, then put back if they do. */
export function chooseVictims(schedule: Schedule, loans: readonly Loan[], time: number, now: number): Loan[] {
  const staying = schedule.shape.none();
  for (const { load } of loans) staying.add(load);
  const fits = (): boolean => schedule.claimed.fits(time, time + 1, staying);
  const late = lingering(schedule, loans, time, now);
  const taken: Loan[] = [];
  for (const loan of sortedBy(loans, (each) => rankOf(each, schedule, time, now, late.has(each)))) {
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
