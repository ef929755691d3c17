// Turns a draft into a request for the API.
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
  /** The amounts to take from each provider. Undefined takes whole hosts. */
  readonly resources: Amounts | undefined;
  /** A selector for other hosts that are acceptable. Without it, only the named providers are. */
  readonly alternativeHosts?: string | undefined;
  /** The person in whose name it is booked, if that is not the user. */
  readonly user?: string | undefined;
}

/** Returns the rows that a booking takes. Among several, it skips pools and hosts that are not up. */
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

/** Returns one unit of the row's first class, which is 1 GiB for bytes. */
export function smallestAmount({ resources }: Row): Amounts {
  const [name] = inClassOrder(Object.keys(resources));
  return name === undefined
    ? {}
    : { [name]: Math.min(amountIn(resources, name), isByteClass(name) ? GIB : 1) };
}

/** Returns the CPUs and the memory that go with so many of a provider's GPUs, as in a proportional booking. */
export function shareOfGpus({ resources }: Pick<Row, 'resources'>, gpus: number): Amounts {
  const fraction = gpus / amountIn(resources, 'gpu');
  if (!(fraction > 0 && fraction <= 1)) return {};
  const classes = ['cpu', 'memory'].filter((name) => amountIn(resources, name) > 0);
  return Object.fromEntries(classes.map((name) => [name, amountIn(resources, name) * fraction]));
}

/**
 * Returns the default terms of a booking. On a single host that others have slices of, it asks for the rest,
 * provided that some of every class is free.
 */
export function bookingTermsFor(rows: readonly Row[], { start, end }: Period): BookingTerms {
  const terms = { start, end, providers: rows.map(({ name }) => name), resources: undefined };
  const [row, another] = rows;
  if (!row || another) return terms;
  if (row.kind === 'pool') return { ...terms, resources: smallestAmount(row) };
  const free = freeThroughout(row, terms);
  const isShared = isSame(Object.keys(free), Object.keys(row.resources)) && !isSame(free, row.resources);
  return isShared ? { ...terms, resources: free } : terms;
}

/** Returns one reservation, or several if a single selector would be too long. */
function reservationsFor(terms: BookingTerms): ReservationRequest[] {
  const { providers, resources, alternativeHosts } = terms;
  const named = selectorForNames(providers);
  if (named !== undefined) {
    const apart = resources && providers.length > 1 ? 'host' : undefined;
    return [
      {
        count: providers.length,
        resources,
        apart,
        where: alternativeHosts ?? named,
        prefer: alternativeHosts && named,
      },
    ];
  }
  const half = Math.ceil(providers.length / 2);
  return [providers.slice(0, half), providers.slice(half)].flatMap((some) =>
    reservationsFor({ ...terms, providers: some }),
  );
}

export function leaseRequest(terms: BookingTerms, project: string | undefined, now: number): LeaseRequest {
  const reservations = reservationsFor(terms);
  return {
    project,
    user: terms.user,
    start: startText(terms.start, now),
    end: instantOf(terms.end),
    reservations,
  };
}

/** Returns only the fields that changed, so that a lease that has started is not asked to move its start. */
export function leasePatch(edit: EditDraft, now: number): LeasePatchRequest {
  const { start, end, was } = edit;
  const moved = start === was.start ? {} : { start: startText(start, now) };
  if (end === was.end) return moved;
  return lengthOf(edit) === lengthOf(was)
    ? { ...moved, duration: `${lengthOf(edit)}s` }
    : { ...moved, end: instantOf(end) };
}
