import type { Row } from '../../importers/tables/table.ts';
import { DEMAND_HEADERS, demandOf, headersFor, requireSize } from './demand.ts';
import { isStep, withoutSacctQuirks } from './sacct.ts';
import { Sheet, type TraceOptions } from './sheet.ts';
import type { Supply } from './supply.ts';
import { cappedRun, type Trace, type TraceJob, type TraceLease } from './trace.ts';

export const JOB_HEADERS = {
  id: ['JobID', 'JobIDRaw'],
  submit: ['submit', 'submitted', 'submit time', 'submitted at', 'created', 'created at', 'arrival', 'QDate'],
  start: ['start', 'started', 'start time', 'started at', 'JobStartDate'],
  end: ['end', 'ended', 'end time', 'ended at', 'finished', 'finished at', 'CompletionDate'],
  run: ['runtime', 'duration', 'JobDuration', 'elapsed', 'ElapsedRaw', 'run'],
  requested: ['requested', 'requested time', 'request', 'time limit', 'walltime', 'estimate'],
  ...DEMAND_HEADERS,
  project: ['project', 'project id', 'account', 'group'],
} as const;

type JobSheet = Sheet<keyof typeof JOB_HEADERS>;

function runSecondsOf(sheet: JobSheet, row: Row): number | null {
  const given = sheet.length(row, 'run');
  if (given !== null) return given;
  const start = sheet.time(row, 'start');
  const end = sheet.time(row, 'end');
  if (start === null || end === null) return null;
  if (end < start) throw sheet.fault('end', 'the job ends before it starts; correct one of the two');
  return end - start;
}

function jobOf(sheet: JobSheet, row: Row, supply: Supply): TraceJob | string {
  const submit = sheet.time(row, 'submit') ?? sheet.time(row, 'start');
  const runSeconds = runSecondsOf(sheet, row);
  const requested = sheet.length(row, 'requested') ?? 0;
  const demand = demandOf(sheet, row, supply);
  if (sheet.has('start') && sheet.text(row, 'start') === null && !runSeconds) return 'never ran';
  if (runSeconds === null || runSeconds < 0) return 'no run time';
  if (submit === null) return 'no submit time';
  if (!demand) return 'no size';
  const requestedSeconds = requested > 0 ? requested : null;
  return {
    submit,
    runSeconds: cappedRun(runSeconds, requestedSeconds),
    requestedSeconds,
    demand,
    project: sheet.text(row, 'project'),
  };
}

export function readCsvJobs(text: string, options: TraceOptions): Trace<TraceJob> {
  const sheet: JobSheet = new Sheet(
    withoutSacctQuirks(text),
    headersFor(JOB_HEADERS, options.supply),
    options,
  );
  sheet.require('when a job arrived', 'submit', 'start');
  sheet.require('how long a job ran', 'run', 'end');
  sheet.require('how long a job ran', 'run', 'start');
  requireSize(sheet, 'job', options.supply);
  const ids = new Set(sheet.texts('id'));
  return sheet.read((row) =>
    isStep(sheet.text(row, 'id') ?? '', ids) ? 'a step of a job' : jobOf(sheet, row, options.supply),
  );
}

export const LEASE_HEADERS = {
  submit: [
    'created',
    'created at',
    'submit',
    'submitted',
    'submit time',
    'submitted at',
    'booked',
    'booked at',
  ],
  start: ['start', 'start on', 'start date', 'start time', 'starts', 'from'],
  end: ['end', 'end on', 'end date', 'end time', 'ends', 'to', 'until'],
  duration: ['duration', 'length'],
  released: ['deleted', 'deleted at', 'released', 'released at', 'cancelled', 'cancelled at'],
  latestStart: ['latest_start', 'start by'],
  ...DEMAND_HEADERS,
  project: ['project', 'project id'],
} as const;

type LeaseSheet = Sheet<keyof typeof LEASE_HEADERS>;

function leaseOf(sheet: LeaseSheet, row: Row, supply: Supply): TraceLease | string {
  const start = sheet.time(row, 'start');
  const submit = sheet.time(row, 'submit');
  const released = sheet.time(row, 'released') ?? Infinity;
  const duration = sheet.length(row, 'duration');
  const demand = demandOf(sheet, row, supply);
  if (start === null) return 'no start';
  const end = sheet.time(row, 'end') ?? (duration === null ? null : start + duration);
  if (end === null) return 'no end';
  if (!demand) return 'no size';
  return {
    submit: submit ?? start,
    start,
    end,
    releasedAt: released < end ? released : null,
    latestStart: sheet.time(row, 'latestStart') ?? undefined,
    reservations: [demand],
    project: sheet.text(row, 'project'),
  };
}

export function readCsvLeases(text: string, options: TraceOptions): Trace<TraceLease> {
  const sheet: LeaseSheet = new Sheet(text, headersFor(LEASE_HEADERS, options.supply), options);
  sheet.require('the start of a lease', 'start');
  sheet.require('the end of a lease', 'end', 'duration');
  requireSize(sheet, 'lease', options.supply);
  return sheet.read((row) => leaseOf(sheet, row, options.supply));
}
