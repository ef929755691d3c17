// The demand that a site did not meet at once: what it refused, and what had to wait.
import type { Job } from './job.ts';
import { endOf, type Lease } from './lease.ts';
import { copiesOf, hasChangeTo, type ReservationSpec } from './reservation.ts';
import type { WaitlistEntry } from './waitlist.ts';

export const UNMET_OUTCOMES = ['refused', 'waiting', 'served', 'abandoned'] as const;
export const UNMET_CAUSES = ['no-capacity', 'limit-exceeded'] as const;

/** The options of a reservation that decide whether it fits. */
export type UnmetShape = Pick<
  ReservationSpec,
  'count' | 'resources' | 'proportional' | 'where' | 'minCount' | 'together' | 'apart' | 'numa' | 'standby'
>;

/** A request that was refused, or that had to wait. */
export interface UnmetRequest {
  /** The id of the job, the lease or the waitlist's entry. A refusal has an id of its own. */
  readonly id: string;
  readonly kind: 'lease' | 'job';
  /** One that had to wait is `waiting`, and then `served`, or `abandoned` if it ended with nothing. */
  readonly outcome: (typeof UNMET_OUTCOMES)[number];
  readonly cause: (typeof UNMET_CAUSES)[number];
  readonly project: string;
  readonly user: string | null;
  readonly askedAt: number;
  /** The start that was wanted. */
  readonly start: number;
  /** The length that was wanted. It is null for a request with no end. */
  readonly seconds: number | null;
  readonly reservations: readonly UnmetShape[];
  /** How long it waited. For a refusal, how much later it would have fitted, or null if that is not known. */
  readonly waitSeconds: number | null;
}

/** The unmet requests for one class under one selector. */
export interface DemandRow {
  readonly className: string;
  readonly where: string | null;
  readonly people: number;
  readonly requests: number;
  readonly refused: number;
  readonly limited: number;
  readonly amountSeconds: number;
  readonly medianWaitSeconds: number | null;
  readonly longestWaitSeconds: number | null;
}

/** What was asked for, and when. */
export type Wanted = Pick<UnmetRequest, 'start' | 'seconds' | 'reservations'>;

/** A lease, or an entry of the waitlist, whose reservations have no ids. */
interface AskedLease extends Pick<Lease, 'start' | 'end'> {
  readonly reservations: readonly (ReservationSpec & { readonly id?: string })[];
}

function shapeOf(reservation: ReservationSpec): UnmetShape {
  const { count, resources, proportional, where, minCount, together, apart, numa, standby } = reservation;
  return { count, resources, proportional, where, minCount, together, apart, numa, standby };
}

function wantedBetween(start: number, end: number, reservations: readonly ReservationSpec[]): Wanted[] {
  if (start >= end || reservations.length === 0) return [];
  return [{ start, seconds: end === Infinity ? null : end - start, reservations: reservations.map(shapeOf) }];
}

/** Returns the copies of a reservation that a stored lease does not have yet. */
function addedTo(
  stored: Lease,
  wanted: AskedLease['reservations'][number],
  index: number,
): ReservationSpec[] {
  const held = stored.reservations.find(({ id }, place) => (wanted.id ? id === wanted.id : place === index));
  if (!held || hasChangeTo('resize', held, wanted) || hasChangeTo('recheck', held, wanted)) return [wanted];
  if (wanted.count <= held.count) return [];
  return [{ ...wanted, count: wanted.count - copiesOf(held), minCount: undefined }];
}

/** Returns what a lease asks for beyond its stored version: the time and the copies that it does not have yet. */
export function wantedBy(lease: AskedLease, stored: Lease | undefined, now: number): Wanted[] {
  const [start, end] = [Math.max(lease.start, now), endOf(lease)];
  if (!stored) return wantedBetween(start, end, lease.reservations);
  const added = lease.reservations.flatMap((reservation, index) => addedTo(stored, reservation, index));
  return [
    ...wantedBetween(start, Math.min(end, stored.start), lease.reservations),
    ...wantedBetween(Math.max(start, stored.start), Math.min(end, endOf(stored)), added),
    ...wantedBetween(Math.max(start, endOf(stored)), end, lease.reservations),
  ];
}

export function wantedByJob({ createdAt, durationSeconds, demand }: Job): Wanted {
  return { start: createdAt, seconds: durationSeconds, reservations: [shapeOf(demand)] };
}

/** A change to a lease can want time before it, copies during it and time after it. Each part has an id. */
export function partIdsOf(id: string): string[] {
  return [id, `${id}-2`, `${id}-3`];
}

/** Returns the demand of an entry that begins to wait. `stored` is the lease that it would change. */
export function demandOfEntry(entry: WaitlistEntry, stored: Lease | undefined): UnmetRequest[] {
  const { project, user, createdAt } = entry;
  return wantedBy(entry, stored, createdAt).map((wanted, index) => ({
    ...wanted,
    id: partIdsOf(entry.id)[index] as string,
    kind: 'lease',
    outcome: 'waiting',
    cause: entry.blockedBy.length > 0 ? 'limit-exceeded' : 'no-capacity',
    project,
    user,
    askedAt: createdAt,
    waitSeconds: null,
  }));
}
