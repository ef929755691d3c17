import type { LeasePatchRequest, LeaseRequest, ReservationRequest } from '../../../client/index.ts';
import { isByteClass } from '../../../model/values/amounts.ts';
import { isSame } from '../../../model/values/patch.ts';
import { naming } from '../../find/stock.ts';
import { type Amounts, amountIn, GIB, inClassOrder } from '../../format/amounts.ts';
import { instantOf, startText } from '../../format/time.ts';
import { lengthOf, type Period } from '../geometry/period.ts';
import { freeThroughout, type Row } from '../geometry/pieces.ts';
import type { Booking, Edit } from '../geometry/plan.ts';
import type { Scene } from '../scene.ts';

/** What a booking asks of the providers that it names. */
export interface Wish extends Period {
  readonly providers: readonly string[];
  /** Of each. Without them, it takes whole hosts. */
  readonly resources: Amounts | undefined;
  /** Selects the hosts that will do as well. Without it, only those named will. */
  readonly like?: string | undefined;
}

/** The rows that a booking takes. One that spans several passes over pools, and hosts that are not up. */
export function rowsOf(booking: Booking, { lines, rows: pages }: Pick<Scene, 'lines' | 'rows'>): Row[] {
  const [first, last] = [Math.min(booking.line, booking.lastLine), Math.max(booking.line, booking.lastLine)];
  const rows = lines
    .between(first, last)
    .flatMap((line) => ('offset' in line && pages.at(line.offset)) || []);
  const hosts = rows.filter(({ kind, status }) => kind === 'host' && status === 'up');
  return hosts.length > 0 ? hosts : rows.slice(0, 1);
}

/** One unit of its first class. */
export function leastOf({ resources }: Row): Amounts {
  const [name] = inClassOrder(Object.keys(resources));
  return name === undefined
    ? {}
    : { [name]: Math.min(amountIn(resources, name), isByteClass(name) ? GIB : 1) };
}

/** Beside others' slices of one host, it asks for what is left, so long as some of every class is. */
export function wishFor(rows: readonly Row[], { start, end }: Period): Wish {
  const wish = { start, end, providers: rows.map(({ name }) => name), resources: undefined };
  const [row, another] = rows;
  if (!row || another) return wish;
  if (row.kind === 'pool') return { ...wish, resources: leastOf(row) };
  const free = freeThroughout(row, wish);
  const isShared = isSame(Object.keys(free), Object.keys(row.resources)) && !isSame(free, row.resources);
  return isShared ? { ...wish, resources: free } : wish;
}

/** One reservation, unless its selector would be too long. */
function reservationsFor(wish: Wish): ReservationRequest[] {
  const { providers, resources, like } = wish;
  const named = naming(providers);
  if (named !== undefined) {
    const apart = resources && providers.length > 1 ? 'host' : undefined;
    return [{ count: providers.length, resources, apart, where: like ?? named, prefer: like && named }];
  }
  const half = Math.ceil(providers.length / 2);
  return [providers.slice(0, half), providers.slice(half)].flatMap((some) =>
    reservationsFor({ ...wish, providers: some }),
  );
}

export function leaseRequest(wish: Wish, project: string | undefined, now: number): LeaseRequest {
  const reservations = reservationsFor(wish);
  return { project, start: startText(wish.start, now), end: instantOf(wish.end), reservations };
}

/** Only what differs, so that a started lease is not asked to move. */
export function leasePatch(edit: Edit, now: number): LeasePatchRequest {
  const { start, end, was } = edit;
  const moved = start === was.start ? {} : { start: startText(start, now) };
  if (end === was.end) return moved;
  return lengthOf(edit) === lengthOf(was)
    ? { ...moved, duration: `${lengthOf(edit)}s` }
    : { ...moved, end: instantOf(end) };
}
