import { z } from 'zod';
import { formatInstant } from '../instants.ts';
import { JOB_STATUSES, type Job } from '../job.ts';
import { LEASE_STATUSES, type Lease } from '../lease.ts';
import * as field from './fields.ts';

const holderFields = {
  id: z.string(),
  name: z.string().nullable(),
  project: z.string(),
  user: z.string().nullable(),
};

export const impactSchema = z
  .object({
    leases: z
      .array(
        z.object({
          ...holderFields,
          status: z.enum(LEASE_STATUSES),
          start: field.instantReply,
          end: field.instantReply.nullable(),
          ifDown: z.enum(['moved', 'degraded']),
        }),
      )
      .describe('Earliest first. They stay if it drains, and keep it from being deleted.'),
    jobs: z
      .array(z.object({ ...holderFields, status: z.enum(JOB_STATUSES) }))
      .describe('They stay if it drains, and are reclaimed at once if it goes down or is deleted.'),
  })
  .meta({ id: 'Impact' });

export type ImpactReply = z.infer<typeof impactSchema>;

export function impactedLeaseReply(lease: Lease, movesIfDown: boolean): ImpactReply['leases'][number] {
  const { id, name, project, user, status } = lease;
  const window = { start: formatInstant(lease.start), end: field.instantOrNull(lease.end) };
  return { id, name, project, user, status, ...window, ifDown: movesIfDown ? 'moved' : 'degraded' };
}

export function impactedJobReply({ id, name, project, user, status }: Job): ImpactReply['jobs'][number] {
  return { id, name, project, user, status };
}
