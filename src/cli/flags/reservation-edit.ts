import { Option } from 'commander';
import type { Lease, Reservation, ReservationPatchRequest } from '../../client/index.ts';
import { GPU } from '../../model/provider.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { atLeast, flag, isEmpty, once, oneOf, requireChange, words } from '../../terminal/flags.ts';
import { counted } from '../../terminal/text.ts';
import { titleOf } from '../display/values.ts';
import { placementFlags, reservationFrom } from './reservation.ts';
import { type ReserveFlags, reserveFlags } from './reserve.ts';

const FIELD_BY_FLAG = new Map([
  ['where', 'where'],
  ...placementFlags().map((option) => [option.name(), option.attributeName()] as const),
]);

export interface ReservationEditFlags extends ReserveFlags {
  readonly reservation?: number;
  readonly whole?: boolean;
  readonly unset?: readonly string[];
}

export function reservationEditFlags(): Option[] {
  return [
    flag(
      '--reservation <number>',
      'which one the next flags change, as "show" numbers them',
      once(atLeast(1)),
    ),
    new Option('--whole', 'take whole hosts in place of slices').conflicts([
      'cpus',
      'memory',
      'gpus',
      'resource',
      'items',
      'proportional',
    ]),
    flag<string[]>(
      '--unset <flags>',
      'drop where or placement flags, such as standby,prefer',
      (text, previous) => words(text, previous).map(oneOf([...FIELD_BY_FLAG.keys()])),
    ),
    ...reserveFlags(),
  ];
}

/**
 * Returns the change to `proportional`. It is switched on by default only when GPUs are first asked for;
 * after that, only a flag changes it.
 */
function shareChange(stored: Reservation | undefined, flags: ReservationEditFlags): ReservationPatchRequest {
  if (flags.whole) return { resources: null, proportional: null, items: null };
  if (flags.exact) return { proportional: null };
  return stored?.resources?.[GPU] ? { proportional: flags.proportional } : {};
}

function changeTo(stored: Reservation | undefined, flags: ReservationEditFlags): ReservationPatchRequest {
  const given = reservationFrom(flags);
  const unset = (flags.unset ?? []).map((name) => {
    const field = FIELD_BY_FLAG.get(name) as keyof typeof given;
    if (given[field] !== undefined) throw usageFailure(`--${name} is both given and in --unset; keep one`);
    return [field, null];
  });
  return { ...given, ...shareChange(stored, flags), ...Object.fromEntries(unset) };
}

/**
 * Returns the change that the plain flags make to one reservation, followed by the reservations that
 * --reserve adds.
 */
export function changedReservations(lease: Lease, flags: ReservationEditFlags): ReservationPatchRequest[] {
  const { length } = lease.reservations;
  const stored = lease.reservations[(flags.reservation ?? (length === 1 ? 1 : 0)) - 1];
  const [change, added] = [changeTo(stored, flags), flags.reserve ?? []];
  if (isEmpty(change) && flags.reservation === undefined) return [...added];
  if (stored) return [{ id: stored.id, ...requireChange(change, '--count') }, ...added];
  throw usageFailure(
    `${titleOf(lease)} has ${counted(length, 'reservation')}. Choose one with --reservation, by its number in "leases show".`,
  );
}
