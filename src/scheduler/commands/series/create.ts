import { endOf, type Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid } from '../../../model/refusal.ts';
import type { Series } from '../../../model/series.ts';
import { type Moment, resolveMoment } from '../../../model/time/instants.ts';
import { Admissions, checkSeriesSize } from '../../admission/series.ts';
import type { Draft } from '../../state/draft.ts';
import { newHolding, requireRoomFor } from '../holdings.ts';
import { settled } from '../leases/commands.ts';
import { describedLease, type LeaseInput } from '../leases/create.ts';
import { checkHorizon } from '../leases/window.ts';

interface SeriesInput extends LeaseInput {
  readonly start: Moment;
  readonly repeat: string;
  readonly timeZone: string;
  readonly skipConflicts: boolean;
}

interface BookedSeries {
  readonly series: Series;
  readonly leases: readonly Lease[];
}

/** One lease for each start, all as long as the window that the request gives. */
function describedOccurrences(
  draft: Draft,
  caller: Caller,
  input: SeriesInput,
  starts: readonly number[],
): Lease[] {
  const model = describedLease(draft, caller, input);
  if (model.end === null) throw invalid('end', 'each occurrence needs an end; give end or duration');
  const durationSeconds = input.durationSeconds ?? endOf(model) - resolveMoment(input.start, draft.now);
  const last = starts.at(-1);
  if (last === undefined)
    throw invalid('repeat', 'it gives no occurrence from the start on; check its UNTIL and BY parts');
  checkHorizon('repeat', last + durationSeconds, draft.now);
  checkSeriesSize(starts.map(() => model));
  requireRoomFor(draft, model.project, starts.length);
  return starts.map((start) =>
    describedLease(draft, caller, { ...input, start, end: undefined, durationSeconds }),
  );
}

/** Books a lease at each of `starts`, which the rule gave outside the lock, earliest first. */
export function createSeries(
  draft: Draft,
  caller: Caller,
  input: SeriesInput,
  starts: readonly number[],
): BookedSeries {
  const { renewWithinSeconds: _, renewBy: __, ...owned } = newHolding(draft, caller, input, draft.now);
  const admissions = new Admissions(draft);
  const leases = describedOccurrences(draft, caller, input, starts).flatMap((described) => {
    const placed = admissions.admit({ ...described, series: owned.id });
    return placed ? draft.put('leases', { ...placed, serial: draft.nextSeq }, 'lease.created') : [];
  });
  if (!input.skipConflicts || leases.length === 0) admissions.requireAll();
  const series = draft.put('series', {
    ...owned,
    serial: draft.nextSeq,
    status: 'ongoing',
    repeat: input.repeat,
    timeZone: input.timeZone,
    booked: leases.length,
    skipped: admissions.conflicts,
  });
  return { series, leases: leases.map((lease) => settled(draft, lease)) };
}
