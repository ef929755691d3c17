import type { Lease, LeaseImportRequest } from '../../client/index.ts';
import { isUpcoming } from '../../model/lease-status.ts';
import type { Resources } from '../../model/values/amounts.ts';
import { sumBy } from '../../model/values/lists.ts';

/** One copy of a reservation on one host. */
export interface HostBooking {
  readonly lease: { readonly id: string; readonly name: string | null };
  readonly host: string;
  readonly start: number;
  readonly end: number;
  /** If the resources are left out, the copy has the whole host. */
  readonly resources?: Resources | undefined;
}

export interface DoubleBooking {
  readonly host: string;
  readonly start: number;
  readonly end: number;
  /** The lease that came first. */
  readonly first: HostBooking['lease'];
  readonly second: HostBooking['lease'];
}

function isOverfull(size: Resources, bookings: readonly HostBooking[]): boolean {
  if (bookings.some(({ resources }) => !resources)) return bookings.length > 1;
  return Object.entries(size).some(
    ([name, amount]) => sumBy(bookings, ({ resources }) => resources?.[name] ?? 0) > amount,
  );
}

/** The bookings of each host. It finds the leases to which Blazar promised the same capacity. */
export class HostBookings {
  private readonly sizes: ReadonlyMap<string, Resources>;
  private readonly byHost = new Map<string, HostBooking[]>();

  constructor(sizes: ReadonlyMap<string, Resources>) {
    this.sizes = sizes;
  }

  add(bookings: readonly HostBooking[]): void {
    for (const booking of bookings) {
      const held = this.byHost.get(booking.host) ?? [];
      held.push(booking);
      this.byHost.set(booking.host, held);
    }
  }

  /** Returns the collisions of one lease's bookings on one host. Each other lease is listed once. */
  against(own: readonly HostBooking[]): DoubleBooking[] {
    const { host, start, end, lease } = own[0] as HostBooking;
    const overlapping = (this.byHost.get(host) ?? []).filter(
      (other) => other.start < end && start < other.end,
    );
    // The load only rises where a booking starts.
    const inTheWay = overlapping.flatMap((rising) => {
      const time = Math.max(start, rising.start);
      const present = overlapping.filter((other) => other.start <= time && time < other.end);
      return isOverfull(this.sizes.get(host) ?? {}, [...present, ...own]) ? present : [];
    });
    return Array.from(new Map(inTheWay.map((other) => [other.lease.id, other])).values(), (other) => ({
      host,
      start: Math.max(start, other.start),
      end: Math.min(end, other.end),
      first: other.lease,
      second: lease,
    }));
  }
}

function secondsOrNever(instant: string | null | undefined): number {
  return instant ? Date.parse(instant) / 1000 : Infinity;
}

/** Returns the bookings of a Leasehold lease that cannot be moved out of the way. */
export function bookingsOfStored({ id, name, status, start, end, reservations }: Lease): HostBooking[] {
  const window = { lease: { id, name }, start: secondsOrNever(start), end: secondsOrNever(end) };
  return reservations
    .filter(({ pinned }) => pinned || !isUpcoming({ status }))
    .flatMap(({ allocations, resources: asked }) =>
      allocations.map(({ provider, resources }) => ({
        ...window,
        host: provider,
        resources: asked && resources,
      })),
    );
}

export function bookingsOfRequest(
  { id, name = null, start, end, reservations }: LeaseImportRequest,
  now: number,
): HostBooking[] {
  const window = {
    lease: { id, name },
    start: start === 'now' ? now : secondsOrNever(start),
    end: secondsOrNever(end),
  };
  return reservations.flatMap(({ providers = [], resources }) =>
    providers.map((host) => ({ ...window, host, resources: resources as Resources | undefined })),
  );
}
