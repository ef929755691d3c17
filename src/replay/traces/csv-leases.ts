import type { Row } from '../../importers/tables/table.ts';
import { readCount, readLength } from './cells.ts';
import { Sheet } from './sheet.ts';
import type { Trace, TraceLease } from './trace.ts';

const HEADERS = {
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

type LeaseSheet = Sheet<keyof typeof HEADERS>;

function leaseOf(sheet: LeaseSheet, row: Row): TraceLease | string {
  const start = sheet.time(row, 'start');
  const submit = sheet.time(row, 'submit');
  const released = sheet.time(row, 'released') ?? Infinity;
  const duration = sheet.value(row, 'duration', readLength);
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

export function readCsvLeases(text: string, timeZone: string): Trace<TraceLease> {
  const sheet: LeaseSheet = new Sheet(text, HEADERS, timeZone);
  sheet.require('the start of a lease', 'start');
  sheet.require('the end of a lease', 'end', 'duration');
  sheet.require('the size of a lease', 'hosts');
  return sheet.read((row) => leaseOf(sheet, row));
}
