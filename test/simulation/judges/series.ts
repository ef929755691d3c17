import { isCall, must, revisions, type Step } from '../step.ts';

export function aSeriesLastsOnlyWhileItHasALease({ after }: Step) {
  const named = new Set(after.all('leases').map(({ series }) => series));
  for (const series of after.all('series'))
    must(named.has(series.id), 'A series outlived its leases', series);
}

export function everyOccurrenceIsBookedOrListedAsSkipped(step: Step) {
  if (step.refusal || !isCall(step, 'createSeries')) return;
  const [{ skipConflicts }, ruled] = step.request!.args as [{ skipConflicts: boolean }, { start: number }[]];
  const starts = ruled.map(({ start }) => start);
  const { skipped } = [...revisions(step, 'series')][0]!.is;
  const booked = [...revisions(step, 'leases')].flatMap(({ was, is }) => (was ? [] : is));
  const told = [...booked, ...skipped].map(({ start }) => start).sort((a, b) => a - b);
  must(told.join() === starts.join(), 'An occurrence was lost', told, starts);
  must(skipConflicts || skipped.length === 0, 'An occurrence was skipped unasked', skipped);
}
