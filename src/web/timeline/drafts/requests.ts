import type { LeasePatchRequest, LeaseRequest, ReservationRequest } from '../../../client/index.ts';
import { isByteClass } from '../../../model/values/amounts.ts';
import { isSame } from '../../../model/values/patch.ts';
import { type Amounts, amountIn, GIB, inClassOrder } from '../../format/amounts.ts';
import { selectorForNames } from '../../format/selector.ts';
import { instantOf, type Period, startText } from '../../format/time.ts';
import { freeThroughout, type Row } from '../geometry/bars.ts';
import type { BookingDraft, EditDraft } from '../geometry/draft.ts';
import { lengthOf } from '../geometry/viewport.ts';
import type { TimelineState } from '../state.ts';

/** What a booking asks of the providers that it names. */
export interface BookingTerms extends Period {
  readonly providers: readonly string[];
  /** Of each. Without them, it takes whole hosts. */
  readonly resources: Amounts | undefined;
  /** Selects the hosts that will do as well. Without it, only those named will. */
  readonly like?: string | undefined;
}

/** The rows that a booking takes. One that spans several passes over pools, and hosts that are not up. */
export function rowsOf(
  booking: BookingDraft,
  { lines, rows: pages }: Pick<TimelineState, 'lines' | 'rows'>,
): Row[] {
  const [first, last] = [Math.min(booking.line, booking.lastLine), Math.max(booking.line, booking.lastLine)];
  const rows = lines
    .between(first, last)
    .flatMap((line) => ('offset' in line && pages.at(line.offset)) || []);
  const hosts = rows.filter(({ kind, status }) => kind === 'host' && status === 'up');
  return hosts.length > 0 ? hosts : rows.slice(0, 1);
}

/** One unit of its first class. */
export function smallestAmount({ resources }: Row): Amounts {
  const [name] = inClassOrder(Object.keys(resources));
  return name === undefined
    ? {}
    : { [name]: Math.min(amountIn(resources, name), isByteClass(name) ? GIB : 1) };
}

/** Beside others' slices of one host, it asks for what is left, so long as some of every class is. */
export function bookingTermsFor(rows: readonly Row[], { start, end }: Period): BookingTerms {
  const terms = { start, end, providers: rows.map(({ name }) => name), resources: undefined };
  const [row, another] = rows;
  if (!row || another) return terms;
  if (row.kind === 'pool') return { ...terms, resources: smallestAmount(row) };
  const free = freeThroughout(row, terms);
  const isShared = isSame(Object.keys(free), Object.keys(row.resources)) && !isSame(free, row.resources);
  return isShared ? { ...terms, resources: free } : terms;
}

/** One reservation, unless its selector would be too long. */
function reservationsFor(terms: BookingTerms): ReservationRequest[] {
  const { providers, resources, like } = terms;
  const named = selectorForNames(providers);
  if (named !== undefined) {
    const apart = resources && providers.length > 1 ? 'host' : undefined;
    return [{ count: providers.length, resources, apart, where: like ?? named, prefer: like && named }];
  }
  const half = Math.ceil(providers.length / 2);
  return [providers.slice(0, half), providers.slice(half)].flatMap((some) =>
    reservationsFor({ ...terms, providers: some }),
  );
}

export function leaseRequest(terms: BookingTerms, project: string | undefined, now: number): LeaseRequest {
  const reservations = reservationsFor(terms);
  return { project, start: startText(terms.start, now), end: instantOf(terms.end), reservations };
}

/** Only what differs, so that a started lease is not asked to move. */
export function leasePatch(edit: EditDraft, now: number): LeasePatchRequest {
  const { start, end, was } = edit;
  const moved = start === was.start ? {} : { start: startText(start, now) };
  if (end === was.end) return moved;
  return lengthOf(edit) === lengthOf(was)
    ? { ...moved, duration: `${lengthOf(edit)}s` }
    : { ...moved, end: instantOf(end) };
}
