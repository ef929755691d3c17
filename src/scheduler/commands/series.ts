// The commands that book, confirm, cancel and edit a series of leases.
import { START_GRACE_SECONDS } from '../../model/bounds.ts';
import { endOf, type Lease, type Series } from '../../model/lease.ts';
import { hasStarted, isTentative } from '../../model/lease-status.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, refusalWith } from '../../model/refusal.ts';
import {
  dayOf,
  formatInstant,
  instantAt,
  type Moment,
  resolveMoment,
  wallTimeAt,
} from '../../model/time/instants.ts';
import {
  countsElapsedTime,
  localEndOf,
  localLength,
  type Rule,
  type RuleStart,
  ruleStartOf,
} from '../../model/time/recurrence.ts';
import { type Fields, isSame, mergeMap, withFields } from '../../model/values/patch.ts';
import { holderAfter } from '../access/holders.ts';
import { canChange, requireChangeable, requireVersion } from '../access/rights.ts';
import { checkHoldingCount, checkLabelCount, newHolding } from '../admission/holdings.ts';
import { requirePlanned } from '../admission/planning.ts';
import { checkSeriesSize, SeriesAdmission } from '../admission/series.ts';
import { type LeaseInput, leaseFromInput } from '../admission/terms/new-lease.ts';
import { keepsCapacity, type LeasePatch, patchedLease } from '../admission/terms/patch.ts';
import type { ReservationPatch } from '../admission/terms/reservations.ts';
import { checkHorizon } from '../admission/terms/window.ts';
import { unfinishedLeasesOf } from '../reconcilers/series.ts';
import type { Draft } from '../state/draft.ts';
import { releaseLease, reviseLease } from '../transitions/lease.ts';
import { confirmLease, settleLease } from './leases/lifecycle.ts';

interface SeriesInput extends LeaseInput {
  readonly start: Moment;
  readonly repeat: string;
  readonly rule?: Rule;
  readonly timeZone: string;
  readonly skipConflicts: boolean;
  readonly keepLocalEnd?: boolean;
}

interface BookedSeries {
  readonly series: Series;
  readonly leases: readonly Lease[];
}

/** Returns one lease for each start, not yet placed. Each is as long as the window in the request. */
function occurrencesFromInput(
  draft: Draft,
  caller: Caller,
  input: SeriesInput,
  starts: readonly RuleStart[],
): { occurrences: Lease[]; localSeconds: number | null } {
  const { timeZone, rule, keepLocalEnd } = input;
  const template = leaseFromInput(draft, caller, input);
  if (template.end === null) throw invalid('end', 'each occurrence needs an end; give end or duration');
  const asked = resolveMoment(input.start, draft.now);
  const seconds = template.end - asked;
  // The starts of a rule that counts elapsed time keep no local time, so its ends cannot either.
  const isLocal = keepLocalEnd && !(rule && countsElapsedTime(rule));
  const localSeconds = isLocal ? (input.durationSeconds ?? localLength(asked, template.end, timeZone)) : null;
  const endFor = (at: RuleStart): number =>
    localSeconds === null || (at.start === asked && input.end !== undefined)
      ? at.start + seconds
      : localEndOf(at, localSeconds, timeZone);
  const last = starts.at(-1);
  if (last === undefined)
    throw invalid('repeat', 'it gives no occurrence from the start on; check its UNTIL and BY parts');
  checkHorizon('repeat', endFor(last), draft.now);
  checkSeriesSize(starts.map(() => template));
  checkHoldingCount(draft, template.project, starts.length);
  const occurrences = starts.map((at) =>
    leaseFromInput(draft, caller, { ...input, start: at.start, end: endFor(at), durationSeconds: undefined }),
  );
  return { occurrences, localSeconds };
}

/**
 * Books a lease at each of `starts`. The caller expands the rule into these outside the lock, earliest first.
 */
export function createSeries(
  draft: Draft,
  caller: Caller,
  input: SeriesInput,
  starts: readonly RuleStart[],
): BookedSeries {
  const { renewWithinSeconds: _, renewBy: __, ...owned } = newHolding(draft, caller, input, draft.now);
  const admission = new SeriesAdmission(draft);
  const { occurrences, localSeconds } = occurrencesFromInput(draft, caller, input, starts);
  const leases = occurrences.flatMap((described) => {
    const placed = admission.admit({ ...described, series: owned.id });
    return placed ? draft.put('leases', { ...placed, serial: draft.nextSeq }, 'lease.created') : [];
  });
  requirePlanned(draft);
  if (!input.skipConflicts || leases.length === 0) admission.requireAll();
  const series = draft.put('series', {
    ...owned,
    serial: draft.nextSeq,
    status: 'ongoing',
    repeat: input.repeat,
    timeZone: input.timeZone,
    booked: leases.length,
    skipped: admission.conflicts,
    localSeconds,
  });
  return { series, leases: leases.map((lease) => settleLease(draft, lease)) };
}

export function seriesToChange(draft: Draft, caller: Caller, id: string): Series {
  return requireChangeable(caller, 'series', id, draft.find('series', id));
}

export function requireOngoing({ status }: Series, verb: string): void {
  if (status === 'ongoing') return;
  throw refusalWith('conflict', `This series is ${status}, so it cannot be ${verb}; book a new one`, {
    kind: 'over',
    status,
  });
}

/** Leaves out a lease that was transferred by itself, unless the caller may change that too. */
function unstartedOf(draft: Draft, caller: Caller, series: Series): Lease[] {
  return unfinishedLeasesOf(draft, series).filter((lease) => !hasStarted(lease) && canChange(caller, lease));
}

/** Confirms all the leases that are held, or none. */
export function confirmSeries(draft: Draft, caller: Caller, id: string): Series {
  const stored = seriesToChange(draft, caller, id);
  requireOngoing(stored, 'confirmed');
  const held = unstartedOf(draft, caller, stored).filter(isTentative);
  for (const lease of held) confirmLease(draft, caller, lease.id);
  return held.length > 0 ? draft.revise('series', stored) : stored;
}

/** Cancels the leases that have not started. A lease that has started runs to its end. */
export function deleteSeries(draft: Draft, caller: Caller, id: string): Series {
  const stored = seriesToChange(draft, caller, id);
  if (stored.status !== 'ongoing') return stored;
  for (const lease of unstartedOf(draft, caller, stored)) releaseLease(draft, lease);
  return draft.revise('series', { ...stored, status: 'cancelled' });
}

/**
 * A patch for the same reservation of every lease. `position` counts from 0. An `id` from any one lease
 * stands for its position.
 */
type PositionedPatch = ReservationPatch & { readonly position?: number | undefined };

type SeriesPatch = Omit<LeasePatch, 'start' | 'end' | 'notBefore' | 'notAfter' | 'reservations'> &
  Fields<{ timeOfDaySeconds: number; reservations: readonly PositionedPatch[] }>;

interface Edit {
  readonly lease: Lease;
  readonly patch: LeasePatch;
}

function positioned(leases: readonly Lease[], patch: PositionedPatch, at: number): PositionedPatch {
  if (patch.id === undefined) return patch;
  if (patch.position !== undefined)
    throw invalid(`reservations.${at}.id`, 'give either id or position, not both');
  const position = leases
    .map(({ reservations }) => reservations.findIndex(({ id }) => id === patch.id))
    .find((index) => index >= 0);
  if (position !== undefined) return { ...patch, position };
  throw invalid(
    `reservations.${at}.id`,
    'no unfinished lease of the series has it; give its position instead',
  );
}

function reservationPatchFor(
  lease: Lease,
  { position, ...patch }: PositionedPatch,
  at: number,
): ReservationPatch {
  if (position === undefined) return patch;
  const id = lease.reservations[position]?.id;
  if (id !== undefined) return { ...patch, id };
  throw invalid(
    `reservations.${at}.position`,
    `the lease at ${formatInstant(lease.start)} has ${lease.reservations.length} reservation(s); count from 0`,
  );
}

/** Returns a new start for each lease: the given time of day, on the lease's own local day. */
function startsAt(
  now: number,
  { timeZone }: Series,
  leases: readonly Lease[],
  timeOfDaySeconds: number,
): RuleStart[] {
  const starts = leases.map(({ start }) => {
    const wallTime = dayOf(start, timeZone) + timeOfDaySeconds;
    return { start: instantAt(wallTime, timeZone), wallTime };
  });
  if (new Set(starts.map(({ start }) => start)).size < starts.length) {
    throw invalid('timeOfDay', 'some leases share a day, and would start together; move them one by one');
  }
  const first = starts[0]?.start ?? now;
  if (first >= now - START_GRACE_SECONDS) return starts;
  throw invalid(
    'timeOfDay',
    `the next lease would start at ${formatInstant(first)}, which is past; cancel it, or wait until it has started`,
    { kind: 'in-the-past' },
  );
}

/** Returns a lease's length in elapsed time after an edit of its series, or undefined if its end stays. */
function editedLength(
  { localSeconds, timeZone }: Series,
  lease: Lease,
  moved: RuleStart | undefined,
  askedSeconds: number | undefined,
): number | undefined {
  const isMoved = moved !== undefined && moved.start !== lease.start;
  if (askedSeconds === undefined && (!isMoved || lease.end === null)) return undefined;
  if (localSeconds === null || lease.end === null) return askedSeconds ?? endOf(lease) - lease.start;
  const ruled = ruleStartOf(lease.start, lease.end, localSeconds, timeZone);
  // A lease that was edited alone keeps its own length.
  const own = ruled ? localSeconds : localLength(lease.start, lease.end, timeZone);
  const from = moved ?? ruled ?? { start: lease.start, wallTime: wallTimeAt(lease.start, timeZone) };
  return localEndOf(from, askedSeconds ?? own, timeZone) - from.start;
}

/**
 * Returns the edits in the order in which to make them. Leases that move earlier go first to last, and leases
 * that move later go last to first. So no lease is refused for a window that its neighbour is about to leave.
 */
function editsOf(
  draft: Draft,
  caller: Caller,
  series: Series,
  { timeOfDaySeconds, reservations, ...shared }: SeriesPatch,
): Edit[] {
  const leases = unstartedOf(draft, caller, series);
  const unfinished = unfinishedLeasesOf(draft, series);
  const patches = reservations?.map((patch, at) => positioned(unfinished, patch, at));
  const starts = timeOfDaySeconds === undefined ? [] : startsAt(draft.now, series, leases, timeOfDaySeconds);
  const edits = leases.map((lease, index) => {
    const patch = {
      ...shared,
      start: starts[index]?.start ?? lease.start,
      durationSeconds: editedLength(series, lease, starts[index], shared.durationSeconds),
      reservations: patches?.map((each, at) => reservationPatchFor(lease, each, at)),
    };
    return { lease, patch };
  });
  const isLater = ({ lease, patch }: (typeof edits)[number]): boolean => patch.start > lease.start;
  return [...edits.filter((edit) => !isLater(edit)), ...edits.filter(isLater).reverse()];
}

/** Changes all the leases that have not started, or none. */
export function editSeries(
  draft: Draft,
  caller: Caller,
  id: string,
  patch: SeriesPatch,
  ifVersion?: number,
): Series {
  const stored = seriesToChange(draft, caller, id);
  requireVersion(stored, ifVersion);
  requireOngoing(stored, 'changed');
  const labels = checkLabelCount(mergeMap(stored.labels, patch.labels));
  const localSeconds = stored.localSeconds === null ? undefined : patch.durationSeconds;
  const series = withFields(stored, {
    ...holderAfter(draft, caller, stored, patch.user),
    name: patch.name,
    labels,
    localSeconds,
  });
  const edits = editsOf(draft, caller, stored, patch);
  if (patch.reservations || patch.labels)
    checkSeriesSize(edits.map((edit) => patchedLease(draft, caller, edit.lease, edit.patch)));
  const admission = new SeriesAdmission(draft);
  const revised = edits.flatMap((edit) => {
    // An earlier edit may have moved this lease to make room.
    const lease = draft.latest('leases', edit.lease);
    const wanted = patchedLease(draft, caller, lease, edit.patch);
    if (isSame(wanted, lease)) return [];
    const placed = keepsCapacity(lease, wanted, edit.patch) ? wanted : admission.admit(wanted);
    return placed ? reviseLease(draft, placed, 'lease.updated') : [];
  });
  requirePlanned(draft);
  admission.requireAll();
  for (const lease of revised) settleLease(draft, lease);
  return revised.length === 0 && isSame(series, stored) ? stored : draft.revise('series', series);
}
