// The question "who would this change affect?", and its answer.
import { z } from 'zod';
import type { Job } from '../job.ts';
import { allocationsOf, type Lease } from '../lease.ts';
import * as field from './fields.ts';
import { maintenanceRequest } from './maintenance.ts';
import { accountName, providerName } from './names.ts';
import { userPatch } from './people.ts';
import {
  affectedJobReply,
  affectedJobSchema,
  affectedLeaseReply,
  affectedLeaseSchema,
  providerPatch,
  providersRequest,
} from './providers.ts';

const LEASE_EFFECTS = ['moved', 'degraded', 'restored', 'released', 'orphaned'] as const;
const JOB_EFFECTS = ['reclaimed', 'shortened', 'ended', 'orphaned'] as const;

export type LeaseEffect = (typeof LEASE_EFFECTS)[number];
export type JobEffect = (typeof JOB_EFFECTS)[number];

/** What a change would do. Each `lease` and `job` is as it is now. */
export interface Preview {
  readonly providers: string[];
  readonly leases: { readonly lease: Lease; readonly after: Lease; readonly effect: LeaseEffect }[];
  readonly jobs: { readonly job: Job; readonly effect: JobEffect }[];
}

/** Each `operation` is the id of the route that makes the change. */
export const previewRequest = z.discriminatedUnion('operation', [
  z.strictObject({ operation: z.literal('putProviders'), body: providersRequest }),
  z.strictObject({ operation: z.literal('updateProvider'), name: providerName, body: providerPatch }),
  z.strictObject({ operation: z.literal('deleteProvider'), name: providerName }),
  z.strictObject({ operation: z.literal('createMaintenance'), body: maintenanceRequest }),
  z.strictObject({ operation: z.literal('deleteMaintenance'), id: field.text }),
  z.strictObject({ operation: z.literal('updateUser'), name: accountName, body: userPatch }),
  z.strictObject({ operation: z.literal('deleteUser'), name: accountName }),
]);

export const previewSchema = z
  .object({
    providers: z.array(z.string()).describe('Those that it would add, change, remove, close or reopen.'),
    leases: z
      .array(
        affectedLeaseSchema.extend({
          effect: z
            .enum(LEASE_EFFECTS)
            .describe('A lease that would move in part and be degraded is `degraded`.'),
          from: z.array(z.string()).describe('The providers that it would leave.'),
          to: z.array(z.string()).describe('The providers that it would gain.'),
        }),
      )
      .describe('Each once, earliest first.'),
    jobs: z.array(affectedJobSchema.extend({ effect: z.enum(JOB_EFFECTS) })),
  })
  .meta({ id: 'Preview' });

export type PreviewRequest = z.input<typeof previewRequest>;
export type PreviewReply = z.infer<typeof previewSchema>;

function providersOnlyIn(lease: Lease, other: Lease): string[] {
  const others = new Set(allocationsOf(other).map(({ provider }) => provider));
  return [...new Set(allocationsOf(lease).map(({ provider }) => provider))].filter(
    (name) => !others.has(name),
  );
}

export function previewReply({ providers, leases, jobs }: Preview): PreviewReply {
  return {
    providers,
    leases: leases.map(({ lease, after, effect }) => ({
      ...affectedLeaseReply(lease),
      effect,
      from: providersOnlyIn(lease, after),
      to: providersOnlyIn(after, lease),
    })),
    jobs: jobs.map(({ job, effect }) => ({ ...affectedJobReply(job), effect })),
  };
}
