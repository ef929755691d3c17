import { ParseError } from '../../model/refusal.ts';
import { type FieldReader, readFields } from './fields.ts';
import { Skipped, type Trace, type TraceLease } from './trace.ts';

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
  return { submit, start, end, releasedAt, hosts, nodeType: null, project: null };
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
