// What a lab's sheet and a calendar's export are both read into.
import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';
import type { Mapping } from '../inventory/columns.ts';
import { refuse } from '../problems.ts';
import type { Reading } from '../tables/columns.ts';
import type { DateOrder } from '../tables/dates.ts';
import type { Directory } from './directory.ts';

const MOST_BOOKINGS = 10_000;
const MOST_GPU_INDEX = 1023;

export interface Gpus {
  readonly count: number;
  /** The very GPUs, if the file names them. */
  readonly indexes?: readonly string[];
  readonly model?: string | undefined;
}

export interface Booking {
  /** Where it is in the file, such as `row 7`. */
  readonly place: string;
  readonly user: string;
  readonly start: number;
  readonly end: number;
  /** With no hosts, any host will do. */
  readonly hosts: readonly string[];
  /** The GPUs on each host. Null is the whole host. */
  readonly gpus: Gpus | null;
  readonly note: string;
}

export interface BookingOptions {
  readonly now: number;
  /** The zone of the times that name none. */
  readonly timeZone: string;
  readonly directory: Directory;
  readonly dateOrder?: DateOrder | undefined;
  readonly mappings?: readonly Mapping[] | undefined;
  /** The host of the bookings that name none. */
  readonly host?: string | undefined;
  /** Events that repeat are booked up to this time. */
  readonly until?: number | undefined;
}

export interface BookingFile {
  readonly bookings: readonly Booking[];
  /** How many were left out because they have ended. */
  readonly past: number;
  readonly reading: Reading;
}

/** Says what is booked, such as `2 GPUs on gpu01`. */
export function bookedText({ hosts, gpus }: Booking): string {
  const where = hosts.join(', ') || `any ${gpus?.model ?? 'host'}`;
  if (!gpus) return where;
  if (gpus.indexes) return `GPU ${gpus.indexes.join(',')} on ${where}`;
  return `${gpus.count} ${gpus.count === 1 ? 'GPU' : 'GPUs'} on ${where}`;
}

export function checkBookingCount(bookings: readonly unknown[]): void {
  if (bookings.length > MOST_BOOKINGS)
    refuse(`a file has at most ${MOST_BOOKINGS} bookings that are not past; split it`);
}

/** Reads a list of GPU indexes, such as `0,1` or `GPU 4-7`. */
export function readGpuIndexes(text: string): Gpus {
  const indexes = new Set<string>();
  const parts = text
    .replace(/gpus?|cuda:?|#|[[\]()]/gi, ' ')
    .replace(/ ?[-–] ?/g, '-')
    .split(/[\s,;+&/]+|and/i)
    .filter(Boolean);
  for (const part of parts.length > 0 ? parts : ['']) {
    const [, first = '', last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    if (first === '' || Number(last) < Number(first) || Number(last) > MOST_GPU_INDEX)
      throw new ParseError(`${quote(text)} is not a list of GPU indexes; write it like 0,1 or 4-7`);
    for (let index = Number(first); index <= Number(last); index++) indexes.add(String(index));
  }
  return { count: indexes.size, indexes: [...indexes] };
}
