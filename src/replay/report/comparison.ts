// Sets the results of two replays of one workload side by side.

import { HOUR } from '../../model/time/durations.ts';
import { aligned } from '../../terminal/output.ts';
import { counted, listed } from '../../terminal/text.ts';
import type { ClassResults, Results } from '../engine/results.ts';
import { capacitiesText, hourUnitOf, length, percent, reasonsSkipped, whole } from './summary.ts';

/** What differs in the second replay. */
export interface Changes {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly waitlist: boolean;
  readonly moveUpSeconds: number | null;
}

/** What `--json` prints for a comparison. */
export interface Comparison {
  readonly changes: Changes;
  readonly before: Results;
  readonly after: Results;
  /** For each class, how many more hours went to leases and to jobs' work. */
  readonly hoursGained: Readonly<Record<string, number>>;
}

function classOf({ classes }: Results, name: string): ClassResults | undefined {
  return Object.hasOwn(classes, name) ? classes[name] : undefined;
}

function usedHours(results: Results, name: string): number {
  const hours = classOf(results, name)?.hours;
  return hours ? hours.leased + hours.work : 0;
}

export function comparisonOf(changes: Changes, before: Results, after: Results): Comparison {
  const names = Object.keys({ ...before.classes, ...after.classes }).sort();
  const gains = names.map((name) => [name, usedHours(after, name) - usedHours(before, name)]);
  return { changes, before, after, hoursGained: Object.fromEntries(gains) };
}

type Format = (value: number) => string;
type Measure = readonly [
  title: string,
  value: (results: Results) => number | null,
  format: Format,
  change?: Format,
];

const duration: Format = (seconds) =>
  (seconds < HOUR ? length(seconds) : length(Math.round(seconds / 60) * 60)) ?? '';
const points: Format = (share) => `${(share * 100).toFixed(1)} points`;

function classMeasures(className: string): Measure[] {
  const { name, size } = hourUnitOf(className);
  return [
    [`Used, in ${name}`, (results) => usedHours(results, className) / size, whole],
    ['  of which leased', (results) => (classOf(results, className)?.hours.leased ?? 0) / size, whole],
    ['  utilisation', (results) => classOf(results, className)?.utilisation ?? null, percent, points],
  ];
}

const OUTCOMES: readonly Measure[] = [
  ['Leases booked', (results) => results.leasesBooked, whole],
  ['  from the waitlist', (results) => results.leasesFromWaitlist, whole],
  ['  moved up', (results) => results.leasesMovedUp, whole],
  ['  hours sooner, in all', (results) => results.movedUpSeconds / HOUR, whole],
  ['Leases refused', (results) => results.leasesRefused, whole],
  ['Leases late', (results) => results.leasesLate, whole],
  ['Mean wait for a lease', (results) => results.meanLeaseWaitSeconds, duration],
  ['Jobs finished', (results) => results.jobsFinished, whole],
  ['Jobs unfinished', (results) => results.jobsUnfinished, whole],
  ['Jobs too large', (results) => results.jobsSkipped['too large for the site'] ?? 0, whole],
  ['Reclaims', (results) => results.reclaims, whole],
];

const JOB_TIMES: readonly Measure[] = [
  ['Mean wait for a job', (results) => results.meanWaitSeconds, duration],
  ['Mean slowdown', (results) => results.meanSlowdown, (value) => value.toFixed(2)],
];

/** Returns a measure's row, or none if it is nothing in both replays. */
function rowOf(
  { before, after }: Comparison,
  [title, measure, format, formatChange = format]: Measure,
): string[][] {
  const [old, next] = [measure(before), measure(after)];
  if (!old && !next) return [];
  const cells = [old, next].map((value) => (value === null ? '-' : format(value)));
  const isChanged = old !== null && next !== null && cells[0] !== cells[1];
  const change = isChanged ? `${next > old ? '+' : '-'}${formatChange(Math.abs(next - old))}` : '';
  return [[title, ...cells, change]];
}

function changesText({ added, removed, waitlist, moveUpSeconds }: Changes): string {
  return [
    added.length > 0 && `${counted(added.length, 'host')} added (${listed(added, 3)})`,
    removed.length > 0 && `${counted(removed.length, 'host')} removed (${listed(removed, 3)})`,
    waitlist && 'refused leases join the waitlist',
    moveUpSeconds !== null && `leases move up with a warning of ${length(moveUpSeconds)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function describeComparison(comparison: Comparison, keepFull: boolean): string[] {
  const { before, after, changes, hoursGained } = comparison;
  const measures: Measure[] = [
    ['Time replayed', (results) => results.spanSeconds, duration],
    ...Object.keys(hoursGained).flatMap(classMeasures),
    ...OUTCOMES,
    ...(keepFull ? [] : JOB_TIMES),
  ];
  const skipped = reasonsSkipped(after);
  return [
    ...aligned([
      ['Before', capacitiesText(before.classes)],
      ['Change', changesText(changes)],
      ['After', capacitiesText(after.classes)],
    ]),
    '',
    ...aligned(
      [['', 'BEFORE', 'AFTER', 'CHANGE'], ...measures.flatMap((measure) => rowOf(comparison, measure))],
      ['left', 'right', 'right', 'right'],
    ),
    ...(skipped.length > 0 ? ['', ...skipped] : []),
  ];
}
