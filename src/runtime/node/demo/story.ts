import type { Allocation, Job, Lease, LeaseholdEvent } from '../../../client/index.ts';
import { formatDuration } from '../../../model/time/durations.ts';

function placesOf(allocations: readonly Allocation[]): string {
  return [...new Set(allocations.map(({ provider }) => provider))].join(', ');
}

function wait(from: string, until: string): string {
  return formatDuration((Date.parse(until) - Date.parse(from)) / 1000);
}

function tellLease(type: string, time: string, lease: Lease): string | null {
  const name = `Lease ${lease.name ?? lease.id} (${lease.project})`;
  const places = placesOf(lease.reservations.flatMap(({ allocations }) => allocations));
  switch (type) {
    case 'lease.created':
      return `${name} booked ${places}; it starts in ${wait(time, lease.start)}`;
    case 'lease.active':
      return `Activation: ${name} is active on ${places}`;
    case 'lease.ended':
      return `${name} ended, which frees ${places}`;
    default:
      return type === `lease.${lease.status}` ? `${name} is ${lease.status}` : null;
  }
}

function tellJob(type: string, time: string, job: Job): string | null {
  const name = `Job ${job.name ?? job.id} (${job.project})`;
  const places = placesOf(job.allocations);
  switch (type) {
    case 'job.running':
      if (job.expectedUntil === null) return `${name} ${job.reclaims > 0 ? 'resumes' : 'runs'} on ${places}`;
      return `Loan: ${name} borrows ${places}, which a lease needs in ${wait(time, job.expectedUntil)}`;
    case 'job.reclaiming':
      return `Reclaim: ${name} has notice to leave ${places} within ${wait(time, job.deadline ?? time)}`;
    case 'job.shelved':
      return `${name} handed its capacity back, and is shelved until there is room`;
    default:
      return type === `job.${job.status}` ? `${name} is ${job.status}` : null;
  }
}

/** One sentence about an event, or null for one that is not worth telling. */
export function tell({ type, time, data }: LeaseholdEvent): string | null {
  if ('reservations' in data) return tellLease(type, time, data);
  return 'allocations' in data ? tellJob(type, time, data) : null;
}
