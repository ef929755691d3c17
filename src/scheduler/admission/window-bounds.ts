// Bounds that let the searches for offers and for the latest end skip times without trying them.
import { byProvider } from '../../model/allocation.ts';
import { allocationsOf, endOf } from '../../model/lease.ts';
import { openUntil } from '../../model/provider.ts';
import { sortedBy } from '../../model/values/lists.ts';
import type { PlacementFailure } from '../placement/arrange.ts';
import { candidatesFor } from '../placement/candidates/candidates.ts';
import { needOf } from '../placement/candidates/need.ts';
import { copiesWhenEmpty, shareOn } from '../placement/candidates/shares.ts';
import type { Trial } from '../placement/request/trial.ts';
import { peersOf } from '../placement/search/relations.ts';
import { earliestExit } from '../preemption/readiness.ts';
import type { AdmissionRequest } from './request.ts';

/**
 * Returns the latest end that the subject could have on the allocations that it has in the trial. It unbooks
 * the subject.
 */
export function latestEndAsPlaced(trial: Trial): number {
  const { subject, view } = trial;
  const allocations = allocationsOf(trial.placed(subject));
  trial.unbookSubject();
  let until = Infinity;
  for (const [name, here] of byProvider(allocations)) {
    const { booked, shape, provider } = view.state.inventory.get(name);
    const from = endOf(subject) + provider.cleaningSeconds;
    until = Math.min(until, booked.firstClash(from, Infinity, shape.sumOf(here)) - provider.cleaningSeconds);
    until = Math.min(until, openUntil(provider, subject.project, view.now));
  }
  for (const { group } of subject.reservations) {
    const later =
      group === undefined ? [] : view.state.groups.overlapping(subject.project, group, endOf(subject), until);
    for (const { start, leaseId } of later)
      if (start >= endOf(subject) && leaseId !== subject.id) until = Math.min(until, start);
  }
  return until;
}

/**
 * Returns the next start at which a failed placement could turn out differently. As a window moves later it
 * only gains obstacles, until it leaves a booking behind or outlasts a job.
 */
export function nextStartWorthTrying(trial: Trial, failure: PlacementFailure): number {
  const { subject, view } = trial;
  const seconds = endOf(subject) - subject.start;
  const candidates = subject.reservations.flatMap(
    (reservation) => candidatesFor(view.state.inventory, needOf(view, subject, reservation)).all,
  );
  let next = Infinity;
  const consider = (time: number): void => {
    if (time > subject.start) next = Math.min(next, time);
  };
  const schedules = [...new Set([...candidates, ...failure.neighbours])];
  // A booking that is moved takes on the cleaning time of its new provider.
  const gaps = [...new Set(schedules.map(({ provider }) => provider.cleaningSeconds))];
  const longestGap = Math.max(0, ...gaps);
  for (const { bookings, loans, provider } of schedules) {
    trial.steps++;
    for (const { end } of bookings.overlapping(subject.start - longestGap, endOf(subject) + longestGap)) {
      for (const gap of gaps) consider(end - provider.cleaningSeconds + gap);
    }
    for (const { job } of loans.values()) {
      consider(earliestExit(job, view.now) - seconds + 1);
      consider(earliestExit(job, view.now));
    }
  }
  subject.reservations.forEach((reservation, index) => {
    for (const { lease } of peersOf(trial, { lease: subject, index, reservation })) {
      if (lease.id !== subject.id) consider(endOf(lease));
    }
  });
  return next;
}

/**
 * Returns a lower bound on the start that fits without moves: by then, enough providers must each have a long
 * enough gap.
 */
export function earliestStartWithoutMoves(
  trial: Trial,
  { lease, least }: AdmissionRequest,
  from: number,
): number {
  const seconds = endOf(lease) - lease.start;
  const bounds = lease.reservations.map((reservation, index) => {
    const need = needOf(trial.view, lease, reservation);
    const gaps = candidatesFor(trial.view.state.inventory, need).all.map((schedule) => {
      const load = schedule.shape.loadOf(shareOn(schedule, reservation, { copy: 0 }));
      return {
        schedule,
        start: schedule.booked.firstFit(from, seconds + schedule.provider.cleaningSeconds, load),
      };
    });
    trial.steps += 4 * gaps.length;
    let wanted = (least[index] as number) * (reservation.standby ? 2 : 1);
    const last = sortedBy(gaps, ({ start }) => [start]).find(({ schedule }) => {
      wanted -= copiesWhenEmpty(schedule, reservation);
      return wanted <= 0;
    });
    return last?.start ?? Infinity;
  });
  return Math.max(...bounds);
}
