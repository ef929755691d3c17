import { sumBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Ask } from '../ask.ts';
import { copiesWhenEmpty } from '../shares.ts';

/** One way of counting a set of providers, which holds however pending leases are moved among them. */
export interface Measure {
  readonly supply: number;
  /** How many copies an unused amount could hold, at the most. */
  copiesIn(spare: number): number;
  /** The least that a booking uses of the supply. */
  useOf(booking: Booking, schedule: Schedule, isFixed: boolean): number;
  /** Bookings that overlap on one provider count once. */
  readonly isPerProvider: boolean;
}

/** Sums of bytes over a large site are not exact. */
const ROUNDING = 1e-6;

function byProviders({ reservation }: Ask, scope: readonly Schedule[]): Measure {
  const copiesEach = scope.reduce(
    (most, schedule) => Math.max(most, copiesWhenEmpty(schedule, reservation)),
    0,
  );
  return {
    supply: scope.length,
    copiesIn: (spare) => spare * copiesEach,
    useOf: ({ allocation }, _, isFixed) =>
      Number(allocation.whole === true || (isFixed && !reservation.resources)),
    isPerProvider: true,
  };
}

function byClass({ reservation }: Ask, scope: readonly Schedule[], name: string): Measure | null {
  const smallest = scope.reduce((least, { shape }) => Math.min(least, shape.amountOf(name)), Infinity);
  const each = reservation.resources?.[name] ?? smallest;
  if (each === 0) return null;
  return {
    supply: sumBy(scope, ({ shape }) => shape.amountOf(name)),
    copiesIn: (spare) => Math.floor(spare / each + ROUNDING),
    useOf({ allocation, reservation: asked }, { shape }, isFixed) {
      if (allocation.whole) return isFixed ? shape.amountOf(name) : smallest;
      return (isFixed ? allocation.resources : asked?.resources)?.[name] ?? 0;
    },
    isPerProvider: false,
  };
}

/** Where only whole hosts are asked for and taken, counting their classes would prove nothing more. */
export function measuresFor(ask: Ask, scope: readonly Schedule[], hasSlices: boolean): Measure[] {
  const classes = Object.keys(
    ask.reservation.resources ?? (hasSlices ? (scope[0]?.shape.resources ?? {}) : {}),
  );
  return [byProviders(ask, scope), ...classes.flatMap((name) => byClass(ask, scope, name) ?? [])];
}
