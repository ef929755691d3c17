import type { Allocation, Reservation } from '../../client/index.ts';
import type { PlacementOption } from '../../model/reservation.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { aligned, type Column, table } from '../../terminal/output.ts';
import { counted, listed } from '../../terminal/text.ts';
import { amountsText, cellText, demandText, itemsText, placesText } from './values.ts';

/** The most items, users or providers that a reservation's line names. The table of copies names them all. */
const MOST_NAMES = 4;
const ITEMS_IN_BRIEF = 8;

interface Copy extends Allocation {
  /** The number of its reservation, counted from 1. */
  readonly number: number;
}

/** Writes a reservation as --reserve takes it, such as `4 hosts where gpu>=8 apart rack standby`. */
function reservationText(reservation: Reservation): string {
  const { minCount, prefer, avoid, together, apart, group, numa, standby, pinned, items, assignTo } =
    reservation;
  const clauses = Object.entries({
    minCount,
    prefer,
    avoid,
    together,
    apart,
    group,
    numa,
    standby,
    pinned,
    items: itemsText(items, MOST_NAMES),
    assignTo: assignTo && listed(assignTo, MOST_NAMES, ','),
  } satisfies Record<PlacementOption, unknown>).flatMap(([option, value]) => {
    const name = option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return value ? (value === true ? name : `${name} ${value}`) : [];
  });
  return [demandText(reservation), ...clauses].join(' ');
}

export function grantedCount({ allocations }: Pick<Reservation, 'allocations'>): number {
  return allocations.filter(({ role }) => role !== 'standby').length;
}

function placedText(reservation: Reservation, most: number): string {
  const places = placesText(reservation.allocations, most) || '-';
  const granted = grantedCount(reservation);
  return granted > 0 && granted < reservation.count
    ? `${granted} of ${reservation.count}: ${places}`
    : places;
}

function copyColumns(mostItems: number, isBag: boolean): Column<Copy>[] {
  const pins = ({ numa = [] }: Copy): string =>
    numa.map((pin) => `cell ${pin.cell} ${cellText(pin)}`).join(', ');
  const note = ({ role, broken }: Copy): string => [role, broken && 'broken'].filter(Boolean).join(', ');
  return [
    { title: '#', cell: ({ number }) => (isBag ? String(number) : ''), optional: true },
    { title: 'PROVIDER', cell: ({ provider }) => provider },
    { title: 'TAKES', cell: ({ resources }) => amountsText(resources) },
    { title: 'ITEMS', cell: ({ items }) => itemsText(items, mostItems), optional: true },
    { title: 'NUMA', cell: pins, optional: true },
    { title: 'FOR', cell: ({ user }) => user ?? '', optional: true },
    { title: 'NOTE', cell: note, optional: true },
  ];
}

/**
 * Returns a table of the copies, broken ones first. It is empty if it would say no more than the names of
 * their providers.
 */
export function copyLines(groups: readonly (readonly Allocation[])[], most: number): string[] {
  const copies = groups.flatMap((group, index) => group.map((copy) => ({ ...copy, number: index + 1 })));
  if (!copies.some(({ items, numa, user, role, broken }) => items ?? numa ?? user ?? role ?? broken))
    return [];
  const shown = sortedBy(copies, ({ broken }) => [broken ? 0 : 1]).slice(0, most);
  const more = copies.length - shown.length;
  return [
    '',
    ...table(shown, copyColumns(most === Infinity ? most : ITEMS_IN_BRIEF, groups.length > 1)),
    ...(more > 0 ? [`… and ${counted(more, 'more allocation')}`] : []),
  ];
}

/**
 * Returns the tables of reservations and of their copies. `most` limits the providers of each reservation,
 * and the copies in all.
 */
export function reservationLines(reservations: readonly Reservation[], most: number): string[] {
  // A brief report leaves out the items of a whole host, since it always comes with all of them.
  const groups = reservations.map(({ resources, allocations }) =>
    resources || most === Infinity ? allocations : allocations.map((copy) => ({ ...copy, items: undefined })),
  );
  const copies = copyLines(groups, most);
  const mostPlaces = copies.length > 0 ? Math.min(most, MOST_NAMES) : most;
  const rows = reservations.map((each, index) => [
    String(index + 1),
    reservationText(each),
    placedText(each, mostPlaces),
  ]);
  return [...aligned([['#', 'RESERVATION', 'PLACED ON'], ...rows]), ...copies];
}
