import { JOB_STATUSES } from './job.ts';
import { LEASE_STATUSES } from './lease-status.ts';

export const EVENT_TYPES = [
  ...(['provider.created', 'provider.updated', 'provider.deleted'] as const),
  ...(['lease.created', 'lease.updated', 'lease.moved', 'lease.expiring', 'lease.degraded'] as const),
  ...LEASE_STATUSES.map((status) => `lease.${status}` as const),
  ...(['job.created', 'job.updated'] as const),
  ...JOB_STATUSES.map((status) => `job.${status}` as const),
  ...(['grant.created', 'grant.updated'] as const),
  ...(['waitlist.created', 'waitlist.updated', 'waitlist.approved'] as const),
  ...(['waitlist.booked', 'waitlist.declined', 'waitlist.withdrawn', 'waitlist.lapsed'] as const),
];

export type EventType = (typeof EVENT_TYPES)[number];
