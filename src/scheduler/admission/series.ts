// Admits all the leases of a series within one budget, and bounds the size of a series.
import { BOUNDS, pastBound } from '../../model/bounds.ts';
import { endOf, type Lease, type LeftOutOccurrence, type Occurrence } from '../../model/lease.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { countAllocationsAsked } from '../../model/reservation.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { sumBy } from '../../model/values/lists.ts';
import type { LimitFinding } from '../../model/wire/limits.ts';
import { occurrenceReply } from '../../model/wire/series.ts';
import type { PlacementFailure } from '../placement/arrange.ts';
import type { Breach } from '../placement/request/limit-breach.ts';
import { Trial } from '../placement/request/trial.ts';
import type { Draft } from '../state/draft.ts';
import { NoCapacity } from './admit.ts';
import { unavoidableBreach } from './limits/placement.ts';
import { describeBreach, LimitExceeded, limitFindingOf } from './limits/refusal.ts';
import { admitOrPutOff, budgetAfter } from './planning.ts';
import { type AdmissionRequest, admissionRequestFor } from './request.ts';

function checkCopies(leases: readonly Lease[]): void {
  const copies = sumBy(leases, ({ reservations }) => countAllocationsAsked(reservations));
  if (copies <= BOUNDS.seriesCopies) return;
  throw invalid(
    'reservations',
    `over all occurrences they come to ${copies} copies, and a series has at most ${BOUNDS.seriesCopies} (seriesCopies); split it`,
    pastBound('seriesCopies'),
  );
}

/**
 * Each lease stores its own labels and reservations, so a series must not multiply them past what one request
 * could carry.
 */
function checkText(leases: readonly Lease[]): void {
  let length = 0;
  for (const { labels, reservations } of leases) {
    length += JSON.stringify([labels, reservations.map(({ allocations: _, ...terms }) => terms)]).length;
    if (length <= BOUNDS.bodyBytes) continue;
    throw new Refusal(
      'too-large',
      `Over all occurrences, labels and reservations come to more than ${BOUNDS.bodyBytes} bytes (bodyBytes); shorten them, or split the series`,
    );
  }
}

export function checkSeriesSize(leases: readonly Lease[]): void {
  checkCopies(leases);
  checkText(leases);
}

function overlapEachOther(occurrences: readonly Occurrence[]): boolean {
  const inOrder = occurrences.toSorted((a, b) => a.start - b.start);
  return inOrder.some(({ end }, index) => end > (inOrder[index + 1]?.start ?? Infinity));
}

interface FailedOccurrence extends Occurrence {
  readonly request: AdmissionRequest;
  readonly failure: PlacementFailure;
  readonly breach: Breach | undefined;
}

function leftOut({ start, end, request, failure, breach }: FailedOccurrence): LeftOutOccurrence {
  if (breach) {
    // The finding is stored as JSON, so it must have no undefined fields to be read back the same.
    const limit: LimitFinding = JSON.parse(JSON.stringify(limitFindingOf(breach)));
    return { start, end, code: 'limit-exceeded', detail: describeBreach(request.lease, breach), limit };
  }
  const cause = failure.exhaustive ? 'There is no room' : 'The search gave up before it found room';
  return {
    start,
    end,
    code: 'no-capacity',
    detail: `${cause} for reservation ${failure.unplaced.index + 1}`,
  };
}

/** Admits the occurrences of a series one by one, and remembers those that do not fit. */
export class SeriesAdmission {
  private readonly draft: Draft;
  private readonly tried: Occurrence[] = [];
  private readonly failures: FailedOccurrence[] = [];
  private steps = 0;

  constructor(draft: Draft) {
    this.draft = draft;
  }

  /** The windows that did not fit, earliest first. */
  get conflicts(): LeftOutOccurrence[] {
    return this.failures.map(leftOut).sort((a, b) => a.start - b.start);
  }

  /**
   * Returns the placed lease, or null if it does not fit or is put off. The caller must store it before it
   * admits the next, and call `requirePlanned` after the last.
   */
  admit(wanted: Lease): Lease | null {
    const request = admissionRequestFor(this.draft, wanted);
    const outcome = admitOrPutOff(this.draft, request, { budget: budgetAfter(this.steps) });
    if (!outcome) return null;
    const window = { start: wanted.start, end: endOf(wanted) };
    this.tried.push(window);
    this.steps += outcome.steps;
    if ('lease' in outcome) return outcome.lease;
    const breach =
      outcome.breach ?? Trial.run(this.draft, wanted, (trial) => unavoidableBreach(trial, request.least));
    this.failures.push({ ...window, request, failure: outcome, breach });
    return null;
  }

  /**
   * Refuses the whole command if any occurrence did not fit. The refusal's advice is for the earliest of
   * them.
   */
  requireAll(): void {
    const [first] = this.failures.toSorted((a, b) => a.start - b.start);
    if (!first) return;
    const { conflicts, tried } = this;
    const limited = this.failures.find(({ failure }) => failure.breach) ?? first;
    const { request, breach } = limited;
    if (breach) {
      const preface = `The occurrence at ${formatInstant(limited.start)} is refused. `;
      throw new LimitExceeded(request.lease, breach, preface, {
        conflicts: conflicts.map(occurrenceReply),
      });
    }
    const overlapNote = overlapEachOther(tried)
      ? ' They overlap each other, and each needs capacity of its own.'
      : '';
    const preface = `No room for ${conflicts.length} of ${tried.length} occurrences, the first at ${formatInstant(first.start)}.${overlapNote} `;
    throw new NoCapacity(first.request, first.failure, preface, {
      conflicts: conflicts.map(occurrenceReply),
      exhaustive: this.failures.every(({ failure }) => failure.exhaustive),
    });
  }
}
