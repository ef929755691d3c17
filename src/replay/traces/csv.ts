import type { Row } from '../../importers/tables/table.ts';
import type { Demand } from '../../model/allocation.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { readCount } from './cells.ts';
import { isStep, withoutSacctQuirks } from './sacct.ts';
import { Sheet, type TraceOptions } from './sheet.ts';
import { cappedRun, type Trace, type TraceJob, type TraceLease } from './trace.ts';

export const JOB_HEADERS = {
  id: ['JobID', 'JobIDRaw'],
  submit: ['submit', 'submitted', 'submit time', 'submitted at', 'created', 'created at', 'arrival', 'QDate'],
  start: ['start', 'started', 'start time', 'started at', 'JobStartDate'],
  end: ['end', 'ended', 'end time', 'ended at', 'finished', 'finished at', 'CompletionDate'],
  run: ['runtime', 'duration', 'JobDuration', 'elapsed', 'ElapsedRaw', 'run'],
  requested: ['requested', 'requested time', 'request', 'time limit', 'walltime', 'estimate'],
  hosts: ['hosts', 'nodes', 'node count', 'node_cnt', 'NNodes', 'count'],
  cores: ['cores', 'cpus', 'cpu', 'NCPUS', 'AllocCPUS', 'CpusProvisioned', 'RequestCpus'],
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

/**
 * Returns a job's demand. With no cores it takes whole hosts. Otherwise `cores` is its total, spread evenly
 * over its hosts.
 */
function demandOf(hosts: number | null, cores: number | null): Demand {
  const count = hosts ?? 1;
  return cores === null ? { count } : { count, resources: { cpu: Math.ceil(cores / count) * UNIT } };
}

function jobOf(sheet: JobSheet, row: Row): TraceJob | string {
  const submit = sheet.time(row, 'submit') ?? sheet.time(row, 'start');
  const runSeconds = runSecondsOf(sheet, row);
  const requested = sheet.length(row, 'requested') ?? 0;
  const hosts = sheet.value(row, 'hosts', readCount);
  const cores = sheet.value(row, 'cores', readCount);
  if (sheet.has('start') && sheet.text(row, 'start') === null && !runSeconds) return 'never ran';
  if (runSeconds === null || runSeconds < 0) return 'no run time';
  if (submit === null) return 'no submit time';
  if (cores === 0 || !(sheet.has('hosts') ? hosts : cores)) return 'no size';
  const requestedSeconds = requested > 0 ? requested : null;
  return {
    submit,
    runSeconds: cappedRun(runSeconds, requestedSeconds),
    requestedSeconds,
    demand: demandOf(hosts, cores),
    project: sheet.text(row, 'project'),
  };
}

export function readCsvJobs(text: string, options: TraceOptions): Trace<TraceJob> {
  const sheet: JobSheet = new Sheet(withoutSacctQuirks(text), JOB_HEADERS, options);
  sheet.require('when a job arrived', 'submit', 'start');
  sheet.require('how long a job ran', 'run', 'end');
  sheet.require('how long a job ran', 'run', 'start');
  sheet.require('the size of a job', 'hosts', 'cores');
  const ids = new Set(sheet.texts('id'));
  return sheet.read((row) =>
    isStep(sheet.text(row, 'id') ?? '', ids) ? 'a step of a job' : jobOf(sheet, row),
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
  hosts: ['hosts', 'nodes', 'node count', 'node_cnt', 'host count', 'count'],
  nodeType: ['node_type'],
  project: ['project', 'project id'],
} as const;

type LeaseSheet = Sheet<keyof typeof LEASE_HEADERS>;

function leaseOf(sheet: LeaseSheet, row: Row): TraceLease | string {
  const start = sheet.time(row, 'start');
  const submit = sheet.time(row, 'submit');
  const released = sheet.time(row, 'released') ?? Infinity;
  const duration = sheet.length(row, 'duration');
  const hosts = sheet.value(row, 'hosts', readCount);
  if (start === null) return 'no start';
  const end = sheet.time(row, 'end') ?? (duration === null ? null : start + duration);
  if (end === null) return 'no end';
  if (!hosts) return 'no size';
  return {
    submit: submit ?? start,
    start,
    end,
    releasedAt: released < end ? released : null,
    hosts,
    nodeType: sheet.text(row, 'nodeType'),
    project: sheet.text(row, 'project'),
  };
}

export function readCsvLeases(text: string, options: TraceOptions): Trace<TraceLease> {
  const sheet: LeaseSheet = new Sheet(text, LEASE_HEADERS, options);
  sheet.require('the start of a lease', 'start');
  sheet.require('the end of a lease', 'end', 'duration');
  sheet.require('the size of a lease', 'hosts');
  return sheet.read((row) => leaseOf(sheet, row));
}
