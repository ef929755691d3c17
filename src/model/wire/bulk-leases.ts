import { z } from 'zod';
import { listOf } from './collections.ts';
import { leaseRequest, leaseSchema } from './leases.ts';
import { problemSchema } from './problem.ts';

export const bulkLeaseRequest = z.strictObject({
  items: listOf(leaseRequest, 'leasesPerRequest').describe(
    'Booked in this order. None may start at `earliest`.',
  ),
  skipConflicts: z.boolean().optional().describe('Book those that fit. Default: all or none.'),
  dryRun: z.boolean().optional().describe('Answer as if they were booked, and book nothing.'),
});

export const bulkLeaseSchema = z.object({
  items: z
    .array(z.object({ lease: leaseSchema.nullable(), problem: problemSchema.nullable() }))
    .describe('For each item of the request: its lease, or why it was left out.'),
});

export type BulkLeaseRequest = z.input<typeof bulkLeaseRequest>;

export type BulkLeaseReply = z.infer<typeof bulkLeaseSchema>;
