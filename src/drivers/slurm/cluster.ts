import { randomUUID } from 'node:crypto';
import { expandHostRanges } from '../../importers/host-ranges.ts';
import { listAt, readNodeListing, shownFields, textAt } from '../../importers/slurm/fields.ts';
import { describeNode, type SlurmNode } from '../../importers/slurm/node.ts';
import { DAY, HOUR } from '../../model/time/durations.ts';
import type { RunSlurm } from './programs.ts';

const MOST_NODES = 1_000_000;
/**
 * Matches one name or range of a node list. Lists are expanded item by item, because a whole list may exceed
 * the length allowed for user input.
 */
const LIST_ITEM = /(?:[^,[]|\[[^\]]*\])+/g;

/** A set of nodes for a window, whose times are in seconds since 1970. */
export interface Extent {
  readonly nodes: readonly string[];
  readonly start: number;
  readonly end: number;
}

/** A reservation as Slurm has it. */
export interface Reservation extends Extent {
  readonly name: string;
  readonly isActive: boolean;
  /** True if the reservation has only some cores of a node. */
  readonly isPartial: boolean;
  readonly flags: readonly string[];
  readonly users: string;
  readonly accounts: string;
  readonly groups: string;
}

export interface SlurmJob {
  /** The components of a heterogeneous job all have their leader's id, since Slurm requeues them only as one. */
  readonly id: string;
  /** True if the job is ending already. */
  readonly isCompleting: boolean;
  readonly user: string;
  readonly account: string;
  readonly reservation: string | undefined;
  /** The job's nodes. A waiting job has none. */
  readonly nodes: readonly string[];
}

function nodesIn(list = ''): string[] {
  return (list.match(LIST_ITEM) ?? []).flatMap((item) =>
    item.includes('[') ? expandHostRanges(item, MOST_NODES) : item,
  );
}

export function overlaps(a: Extent, b: Extent): boolean {
  if (a.end <= b.start || b.end <= a.start) return false;
  const nodes = new Set(a.nodes);
  return b.nodes.some((node) => nodes.has(node));
}

/** The days of the week, from 0 for Sunday, on which a reservation with each flag comes again. */
const REPEAT_DAYS = new Map<string, (first: number) => number[]>([
  ['DAILY', () => [0, 1, 2, 3, 4, 5, 6]],
  ['WEEKDAY', () => [1, 2, 3, 4, 5]],
  ['WEEKEND', () => [6, 0]],
  ['WEEKLY', (first) => [first]],
]);

/**
 * Whether a reservation has one of the extent's nodes in its window, now or when it repeats. Slurm lists only the
 * next occurrence, and keeps its local time of day. This machine's time zone stands in for the controller's.
 */
export function everOverlaps(reservation: Reservation, extent: Extent): boolean {
  if (!overlaps({ ...reservation, end: Infinity }, extent)) return false;
  if (extent.start < reservation.end) return true;
  const { start, end, flags } = reservation;
  const isHourly = flags.includes('HOURLY');
  const days = flags.flatMap((flag) => REPEAT_DAYS.get(flag)?.(new Date(start * 1000).getDay()) ?? []);
  if (!isHourly && days.length === 0) return false;
  for (let step = Math.max(1, Math.floor((extent.start - end) / (isHourly ? HOUR : DAY))); ; step++) {
    const next = new Date(start * 1000);
    if (isHourly) next.setTime((start + step * HOUR) * 1000);
    else next.setDate(next.getDate() + step);
    const nextStart = next.getTime() / 1000;
    if (nextStart >= extent.end) return false;
    if (nextStart + end - start > extent.start && (isHourly || days.includes(next.getDay()))) return true;
  }
}

export async function readNodes(run: RunSlurm): Promise<SlurmNode[]> {
  const listing = await run('scontrol', '--all', '--oneliner', 'show', 'nodes');
  return readNodeListing(listing).map(({ name, fields }) => describeNode(name, fields));
}

function readReservation(line: string): Reservation {
  const fields = shownFields(line);
  return {
    name: textAt(fields, 'ReservationName') ?? '',
    nodes: nodesIn(textAt(fields, 'Nodes')),
    start: Number(textAt(fields, 'StartTime')),
    end: Number(textAt(fields, 'EndTime')),
    isActive: textAt(fields, 'State') === 'ACTIVE',
    isPartial: fields.has('coreids'),
    flags: listAt(fields, 'Flags'),
    users: textAt(fields, 'Users') ?? '',
    accounts: textAt(fields, 'Accounts') ?? '',
    groups: textAt(fields, 'Groups') ?? '',
  };
}

export async function readReservations(run: RunSlurm): Promise<Map<string, Reservation>> {
  const lines = (await run('scontrol', '--oneliner', 'show', 'reservations')).split('\n');
  const reservations = lines.filter((line) => line.startsWith('ReservationName=')).map(readReservation);
  return new Map(reservations.map((reservation) => [reservation.name, reservation]));
}

/**
 * Reads the unfinished jobs. An account can be any text, so it is the last field, and a random mark separates
 * the jobs.
 */
export async function readJobs(run: RunSlurm): Promise<SlurmJob[]> {
  const mark = randomUUID();
  const listing = await run('squeue', '--all', '--noheader', `--format=${mark}%i|%T|%u|%N|%v|%a`);
  const [, ...lines] = listing.split(mark);
  return lines.map((line) => {
    const [id = '', state, user = '', nodes, reservation, ...account] = line.slice(0, -1).split('|');
    return {
      id: id.replace(/\+\d+$/, ''),
      isCompleting: state === 'COMPLETING',
      user,
      account: account.join('|'),
      reservation: reservation === '(null)' ? undefined : reservation,
      nodes: nodesIn(nodes),
    };
  });
}
