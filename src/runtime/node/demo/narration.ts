// What the demo prints: its welcome, and a sentence about each event.

import { basename, relative } from 'node:path';
import type { Allocation, Job, Lease, LeaseholdEvent } from '../../../client/index.ts';
import { formatDuration } from '../../../model/time/durations.ts';

const TRY_NEXT = [
  'open',
  'calendar --for 7d',
  'book --gpus 2 --where model=H100 --start "tomorrow 9:00" --for 8h --project vision',
  'leases list',
  'jobs list',
  '--help',
];

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Returns the command that started this program. In a clone, no `leasehold` is on the PATH. */
function ownCommand(): string {
  const [, script = ''] = process.argv;
  const isOnPath = basename(script) === 'leasehold' && !script.includes('node_modules');
  return isOnPath ? 'leasehold' : `node ${quoted(relative('.', script))}`;
}

/**
 * Returns commands that work as printed. `configHome` is the folder of the demo's login, if that is not in
 * the usual place.
 */
export function suggestions(configHome: string | undefined): string[] {
  const setting = configHome === undefined ? '' : `XDG_CONFIG_HOME=${quoted(configHome)} `;
  return TRY_NEXT.map((words) => `${setting}${ownCommand()} ${words}`);
}

export function welcome(url: string, link: string, commands: readonly string[]): string {
  return `
Leasehold is serving a sample lab. This link signs you in to its page, once:

  ${link}

Its API is described at ${url}/docs. In another terminal, in this folder, try these. The first prints a new link.

${commands.map((command) => `  ${command}`).join('\n')}

Below, a job borrows two booked hosts and hands them back in time for their lease. Ctrl-C stops the demo.
`;
}

function providersOf(allocations: readonly Allocation[]): string {
  return [...new Set(allocations.map(({ provider }) => provider))].join(', ');
}

function timeBetween(from: string, until: string): string {
  return formatDuration((Date.parse(until) - Date.parse(from)) / 1000);
}

function describeLeaseEvent(type: string, time: string, lease: Lease): string | null {
  const name = `Lease ${lease.name ?? lease.id} (${lease.project})`;
  const places = providersOf(lease.reservations.flatMap(({ allocations }) => allocations));
  switch (type) {
    case 'lease.created':
      return `${name} booked ${places}; it starts in ${timeBetween(time, lease.start)}`;
    case 'lease.active':
      return `Activation: ${name} is active on ${places}`;
    case 'lease.ended':
      return `${name} ended, which frees ${places}`;
    default:
      return type === `lease.${lease.status}` ? `${name} is ${lease.status}` : null;
  }
}

function describeJobEvent(type: string, time: string, job: Job): string | null {
  const name = `Job ${job.name ?? job.id} (${job.project})`;
  const places = providersOf(job.allocations);
  switch (type) {
    case 'job.running':
      if (job.expectedUntil === null) return `${name} ${job.reclaims > 0 ? 'resumes' : 'runs'} on ${places}`;
      return `Loan: ${name} borrows ${places}, which a lease needs in ${timeBetween(time, job.expectedUntil)}`;
    case 'job.reclaiming':
      return `Reclaim: ${name} has notice to leave ${places} within ${timeBetween(time, job.deadline ?? time)}`;
    case 'job.shelved':
      return `${name} handed its capacity back, and is shelved until there is room`;
    default:
      return type === `job.${job.status}` ? `${name} is ${job.status}` : null;
  }
}

/** Returns one sentence about an event, or null if the event is not worth telling. */
export function describeEvent({ type, time, data }: LeaseholdEvent): string | null {
  if ('waitingFor' in data) return null;
  if ('reservations' in data) return describeLeaseEvent(type, time, data);
  return 'allocations' in data ? describeJobEvent(type, time, data) : null;
}
