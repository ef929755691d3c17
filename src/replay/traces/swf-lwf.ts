import { Problems, refuse } from '../../importers/problems.ts';
import { ParseError } from '../../model/refusal.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { quote } from '../../model/values/quoting.ts';
import { cappedRun, Skipped, type Trace, type TraceJob, type TraceLease } from './trace.ts';

export const SWF_UNITS = ['hosts', 'cores'] as const;

/** What an SWF file's processors are. */
export type SwfUnit = (typeof SWF_UNITS)[number];

const GROUP_FIELD = 13;
const ONE_CORE = { cpu: UNIT };

/** Returns a line's job, or the reason why it cannot be replayed. SWF writes -1 for what is not known. */
function jobOf(field: FieldReader, fieldCount: number, unit: SwfUnit): TraceJob | string {
  const submit = field(2, 'submit time');
  const runSeconds = field(4, 'run time');
  const asked = field(8, 'requested processors');
  const count = asked > 0 ? asked : field(5, 'allocated processors');
  const requested = field(9, 'requested time');
  const group = fieldCount >= GROUP_FIELD ? field(GROUP_FIELD, 'group') : -1;
  if (runSeconds < 0) return 'no run time';
  if (submit < 0) return 'no submit time';
  if (count <= 0) return 'no size';
  const requestedSeconds = requested > 0 ? requested : null;
  return {
    submit,
    runSeconds: cappedRun(runSeconds, requestedSeconds),
    requestedSeconds,
    demand: unit === 'hosts' ? { count } : { count, resources: ONE_CORE },
    project: group < 0 ? null : `group-${group}`,
  };
}

/** Reads the Standard Workload Format of the Parallel Workloads Archive. */
export function readSwf(text: string, unit: SwfUnit): Trace<TraceJob> {
  const items: TraceJob[] = [];
  const skipped = new Skipped();
  readFields(text, (field, fieldCount) => {
    const job = jobOf(field, fieldCount, unit);
    if (typeof job === 'string') skipped.add(job);
    else items.push(job);
  });
  return { dated: false, items, skipped };
}

/** Haizea marks a best-effort request, which is a job and no reservation, with this start. */
const NO_START = -1;

function atLeast(least: number, field: FieldReader, position: number, name: string): number {
  const value = field(position, name);
  if (value >= least) return value;
  throw new ParseError(`field ${position}, the ${name}, is ${value}; it must be at least ${least}`);
}

function leaseOf(field: FieldReader): TraceLease {
  const submit = atLeast(0, field, 1, 'submit time');
  const start = atLeast(0, field, 2, 'start');
  const end = start + atLeast(1, field, 3, 'duration');
  const realEnd = start + atLeast(0, field, 4, 'real duration');
  const hosts = atLeast(1, field, 5, 'number of nodes');
  const releasedAt = realEnd < end ? realEnd : null;
  return { submit, start, end, releasedAt, reservations: [{ count: hosts }], project: null };
}

/** Reads Haizea's Lease Workload Format: submit, start, duration, real duration, nodes. */
export function readLwf(text: string): Trace<TraceLease> {
  const items: TraceLease[] = [];
  const skipped = new Skipped();
  readFields(text, (field) => {
    if (field(2, 'start') === NO_START) skipped.add('no start');
    else items.push(leaseOf(field));
  });
  return { dated: false, items, skipped };
}

const COMMENT = /^[;#]/;
const NUMBER = /^-?\d{1,10}(?:\.\d+)?$/;

/** Returns a line's field by its position, counted from 1, rounded to a whole number. */
export type FieldReader = (position: number, name: string) => number;

function* linesOf(text: string): Generator<{ place: string; fields: string[] }, void> {
  for (const [index, line] of text.split('\n').entries()) {
    const content = line.trim();
    if (content !== '' && !COMMENT.test(content))
      yield { place: `line ${index + 1}`, fields: content.split(/\s+/) };
  }
}

/**
 * Says whether the text is numbers separated by spaces, as SWF and LWF are, and not a table with a header.
 */
export function hasNumberedFields(text: string): boolean {
  const fields = linesOf(text.slice(0, 2 ** 16)).next().value?.fields ?? [];
  return fields.length > 1 && fields.slice(0, 2).every((field) => NUMBER.test(field));
}

function wholeNumber(text: string | undefined, position: number, name: string): number {
  if (text !== undefined && NUMBER.test(text)) return Math.round(Number(text));
  const found = text === undefined ? 'is missing' : `is ${quote(text)}`;
  throw new ParseError(`field ${position}, the ${name}, ${found}; it must be a number such as 3600`);
}

/**
 * Calls `read` for each line that is not a comment. It then throws an ImportError if any line could not be
 * read.
 */
function readFields(text: string, read: (field: FieldReader, count: number) => void): void {
  if (linesOf(text).next().done) refuse('the file has nothing but comments');
  const problems = new Problems();
  for (const { place, fields } of linesOf(text)) {
    const field: FieldReader = (position, name) => wholeNumber(fields[position - 1], position, name);
    problems.attempt({ place }, () => read(field, fields.length));
  }
  problems.throwIfAny();
}
