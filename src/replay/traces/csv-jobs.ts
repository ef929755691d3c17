import type { Row } from '../../importers/tables/table.ts';
import type { Demand } from '../../model/allocation.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { readCount, readLength } from './cells.ts';
import { Sheet } from './sheet.ts';
import { cappedRun, type Trace, type TraceJob } from './trace.ts';

const HEADERS = {
  submit: ['submit', 'submitted', 'submit time', 'submitted at', 'created', 'created at', 'arrival', 'QDate'],
  start: ['start', 'started', 'start time', 'started at', 'JobStartDate'],
  end: ['end', 'ended', 'end time', 'ended at', 'finished', 'finished at', 'CompletionDate'],
  run: ['runtime', 'duration', 'JobDuration', 'elapsed', 'ElapsedRaw', 'run'],
  requested: ['requested', 'requested time', 'request', 'time limit', 'walltime', 'estimate'],
  hosts: ['hosts', 'nodes', 'node count', 'node_cnt', 'NNodes', 'count'],
  cores: ['cores', 'cpus', 'cpu', 'NCPUS', 'AllocCPUS', 'CpusProvisioned', 'RequestCpus'],
  project: ['project', 'project id', 'account', 'group'],
} as const;

type JobSheet = Sheet<keyof typeof HEADERS>;

function runSecondsOf(sheet: JobSheet, row: Row): number | null {
  const given = sheet.value(row, 'run', readLength);
  if (given !== null) return given;
  const start = sheet.time(row, 'start');
  const end = sheet.time(row, 'end');
  if (start === null || end === null) return null;
  if (end < start) throw sheet.fault('end', 'the job ends before it starts; correct one of the two');
  return end - start;
}

/** Hosts alone are whole hosts. Cores are the job's total, spread evenly over its hosts. */
function demandOf(hosts: number | null, cores: number | null): Demand {
  const count = hosts ?? 1;
  return cores === null ? { count } : { count, resources: { cpu: Math.ceil(cores / count) * UNIT } };
}

function jobOf(sheet: JobSheet, row: Row): TraceJob | string {
  const submit = sheet.time(row, 'submit') ?? sheet.time(row, 'start');
  const runSeconds = runSecondsOf(sheet, row);
  const requested = sheet.value(row, 'requested', readLength) ?? 0;
  const hosts = sheet.value(row, 'hosts', readCount);
  const cores = sheet.value(row, 'cores', readCount);
  if (runSeconds === null || runSeconds < 0) return 'no run time';
  if (submit === null) return 'no submit time';
  if (hosts === 0 || cores === 0 || (hosts ?? cores) === null) return 'no size';
  const requestedSeconds = requested > 0 ? requested : null;
  return {
    submit,
    runSeconds: cappedRun(runSeconds, requestedSeconds),
    requestedSeconds,
    demand: demandOf(hosts, cores),
    project: sheet.text(row, 'project'),
  };
}

export function readCsvJobs(text: string, timeZone: string): Trace<TraceJob> {
  const sheet: JobSheet = new Sheet(text, HEADERS, timeZone);
  sheet.require('when a job arrived', 'submit', 'start');
  sheet.require('how long a job ran', 'run', 'end');
  sheet.require('how long a job ran', 'run', 'start');
  sheet.require('the size of a job', 'hosts', 'cores');
  return sheet.read((row) => jobOf(sheet, row));
}
