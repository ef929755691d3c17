import { formatInstant } from '../../src/model/time/instants.ts';
import { Random } from '../../test/simulation/random.ts';

export const HOUR = 3600;
export const DAY = 24 * HOUR;
/** The first whole hour that is a day away. */
export const TOMORROW = (Math.ceil(Date.now() / 1000 / HOUR) + 24) * HOUR;

export interface Booking {
  readonly start: number;
  readonly hours: number;
}

/** The same bookings on every run, so many at a call: two whole hosts each, for 1 to 72 hours, within a year. */
export function bookingMaker(): (count: number) => Booking[] {
  const random = new Random(1);
  return (count) =>
    Array.from({ length: count }, () => ({
      start: TOMORROW + random.int(0, 365 * 24) * HOUR,
      hours: random.int(1, 72),
    }));
}

export function bodiesOf(bookings: readonly Booking[], fields: object = {}): string[] {
  return bookings.map(({ start, hours }) =>
    JSON.stringify({
      start: formatInstant(start),
      duration: `${hours}h`,
      reservations: [{ count: 2 }],
      ...fields,
    }),
  );
}
