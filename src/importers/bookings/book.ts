// Turns a file of bookings into leases. The command line and the page both do it through this module.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { type Client, collect, type LeaseRequest, type ReservationRequest } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { UNFINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { quoteValue } from '../../model/values/selectors.ts';
import { decodeText } from '../decode.ts';
import { ImportError } from '../problems.ts';
import type { Reading } from '../tables/columns.ts';
import type { Booking, BookingOptions } from './booking.ts';
import { isCalendar, readCalendar } from './calendar.ts';
import { Directory } from './directory.ts';
import { readBookingSheet } from './sheet.ts';

/** The label by which a later import knows the leases of an earlier one. */
const IMPORTED = 'imported';
const LONGEST_NAME = 80;
const MOST_NAMED = 3;

export interface ImportOptions extends Omit<BookingOptions, 'directory'> {
  readonly project: string;
  /** Which user a name in the file means. */
  readonly people?: readonly (readonly [written: string, user: string])[] | undefined;
  readonly overrideLimits?: boolean | undefined;
}

export interface PlannedLease {
  readonly booking: Booking;
  readonly mark: string;
  readonly request: LeaseRequest;
}

export interface Clash {
  readonly booking: Booking;
  readonly code: string;
  readonly detail: string;
}

export interface Outcome {
  readonly fitting: readonly PlannedLease[];
  readonly clashes: readonly Clash[];
}

export interface ImportPlan extends Outcome {
  readonly project: string;
  readonly reading: Reading;
  readonly past: number;
  /** How many bookings an earlier import has made. */
  readonly known: number;
  /** The names in the file that were taken for a user of another name. */
  readonly guesses: readonly (readonly [written: string, user: string])[];
}

function reservationsOf({ hosts, gpus }: Booking, directory: Directory): ReservationRequest[] {
  const share = gpus && { resources: { gpu: gpus.count }, proportional: true };
  if (hosts.length === 0) return [{ ...share, where: gpus?.model && `model=${quoteValue(gpus.model)}` }];
  return hosts.map((host) => ({
    ...share,
    where: `name=${quoteValue(host)}`,
    items: gpus?.indexes && directory.gpuNamesOf(host) && { gpu: [...gpus.indexes] },
  }));
}

/** Gives each booking a mark that is the same in every import. A note may change, so it does not count. */
function marksOf(bookings: readonly Booking[]): string[] {
  const seen = new Map<string, number>();
  return bookings.map(({ user, start, end, hosts, gpus }) => {
    const terms = JSON.stringify([
      user,
      start,
      end,
      hosts.toSorted(),
      gpus?.count,
      gpus?.indexes,
      gpus?.model,
    ]);
    const repeat = seen.get(terms) ?? 0;
    seen.set(terms, repeat + 1);
    return `x${bytesToHex(sha256(utf8ToBytes(terms + repeat))).slice(0, 15)}`;
  });
}

function requestFor(
  booking: Booking,
  mark: string,
  directory: Directory,
  options: ImportOptions,
): LeaseRequest {
  const { user, start, end, note } = booking;
  const name = note.slice(0, LONGEST_NAME).toWellFormed();
  return {
    project: options.project,
    user,
    name: name || undefined,
    labels: {
      [IMPORTED]: mark,
      ...(name !== note && { note: note.slice(0, BOUNDS.nameLength).toWellFormed() }),
    },
    start: start <= options.now ? 'now' : formatInstant(start),
    end: formatInstant(end),
    reservations: reservationsOf(booking, directory),
    overrideLimits: options.overrideLimits,
  };
}

/** Words each lack of room by what else is on its hosts: the file's other bookings, and the site's leases. */
async function explained(
  client: Client,
  clashes: readonly Clash[],
  planned: readonly PlannedLease[],
): Promise<Clash[]> {
  if (clashes.length === 0) return [];
  const leases = await collect(client.leases.all({ status: UNFINISHED_LEASE_STATUSES }));
  const others = [
    ...planned.map(({ booking }) => ({ ...booking, title: `${booking.place} (${booking.user})` })),
    ...leases.map(({ id, name, user, project, start, end, reservations }) => ({
      title: `the lease ${quote(name ?? id)} (${user ?? project})`,
      start: Date.parse(start) / 1000,
      end: end === null ? Infinity : Date.parse(end) / 1000,
      hosts: reservations.flatMap(({ allocations }) => allocations.map(({ provider }) => provider)),
    })),
  ];
  return clashes.map((clash) => {
    if (clash.code !== 'no-capacity') return clash;
    const { start, end, hosts } = clash.booking;
    const titles = others
      .filter(
        (other) => other.start < end && start < other.end && other.hosts.some((host) => hosts.includes(host)),
      )
      .map(({ title }) => title);
    const more = titles.length > MOST_NAMED ? ` and ${titles.length - MOST_NAMED} more` : '';
    const detail =
      titles.length > 0
        ? `There is no room beside ${titles.slice(0, MOST_NAMED).join(', ')}${more}`
        : `${hosts.length > 0 ? 'The host does not have' : 'No host has'} that much free then`;
    return { ...clash, detail };
  });
}

/**
 * Sends leases in the order of their starts, a request at a time. A dry run stores nothing, so each of its
 * requests begins with the earlier leases that are still in the way.
 */
async function send(client: Client, planned: readonly PlannedLease[], dryRun: boolean): Promise<Outcome> {
  const fitting: PlannedLease[] = [];
  const clashes: Clash[] = [];
  for (let at = 0; at < planned.length; ) {
    const from = (planned[at] as PlannedLease).booking.start;
    const earlier = dryRun
      ? fitting.filter(({ booking }) => booking.end > from).slice(-BOUNDS.leasesPerRequest / 2)
      : [];
    const batch = planned.slice(at, at + BOUNDS.leasesPerRequest - earlier.length);
    const sent = [...earlier, ...batch];
    const { items } = await client.leases
      .createMany({ items: sent.map(({ request }) => request), skipConflicts: true, dryRun })
      .catch((error: unknown) => {
        throw aboutRow(error, sent);
      });
    batch.forEach((lease, index) => {
      const problem = items[earlier.length + index]?.problem;
      if (problem) clashes.push({ booking: lease.booking, code: problem.code, detail: problem.detail });
      else fitting.push(lease);
    });
    at += batch.length;
  }
  return { fitting, clashes: await explained(client, clashes, dryRun ? fitting : []) };
}

/** The server names an item by its place in the request, which means nothing to the file's author. */
function aboutRow(error: unknown, sent: readonly PlannedLease[]): unknown {
  const [, index, message] =
    /^items\.(\d+)[.:] ?(.*)/s.exec((error as { detail?: string }).detail ?? '') ?? [];
  const place = sent[Number(index)]?.booking.place;
  return place && message ? new ImportError([{ place, message }]) : error;
}

async function importedMarks(client: Client, project: string): Promise<Set<unknown>> {
  const marks = new Set<unknown>();
  for await (const { labels } of client.leases.all({ project, where: IMPORTED })) marks.add(labels[IMPORTED]);
  return marks;
}

/** Reads a file, and asks the server which of its bookings would fit. It changes nothing. */
export async function planLeaseImport(
  client: Client,
  bytes: Uint8Array,
  options: ImportOptions,
): Promise<ImportPlan> {
  const { project } = options;
  const { text, encoding } = decodeText(bytes);
  const members = await collect(client.projects.members(project).all());
  const directory = new Directory(project, members, await collect(client.providers.all()), options.people);
  const read = isCalendar(text) ? readCalendar : readBookingSheet;
  const { bookings, past, reading } = read(text, { ...options, directory });
  const imported = await importedMarks(client, project);
  const planned = marksOf(bookings).flatMap((mark, at) => {
    const booking = bookings[at] as Booking;
    return imported.has(mark)
      ? []
      : { booking, mark, request: requestFor(booking, mark, directory, options) };
  });
  return {
    ...(await send(
      client,
      sortedBy(planned, ({ booking }) => [booking.start]),
      true,
    )),
    project,
    reading: { ...reading, manner: [...reading.manner, encoding] },
    past,
    known: bookings.length - planned.length,
    guesses: [...directory.guesses],
  };
}

/** Books what a plan found to fit. The clashes that it returns are with leases that were booked since. */
export async function bookPlan(client: Client, { project, fitting }: ImportPlan): Promise<Outcome> {
  // An earlier try, or another person, may have booked some of the plan.
  const imported = await importedMarks(client, project);
  return send(
    client,
    fitting.filter(({ mark }) => !imported.has(mark)),
    false,
  );
}
