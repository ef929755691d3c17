import { z } from 'zod';
import { FAULTS, GRANT_STATES, GRANT_WANTS, type Grant } from '../grant.ts';
import { type Job, RECLAIM_ACTIONS } from '../job.ts';
import type { User } from '../people.ts';
import { PROVIDER_STATUSES } from '../provider.ts';
import { formatInstant } from '../time/instants.ts';
import { plainResources } from '../values/amounts.ts';
import * as field from './fields.ts';
import { workSchema } from './jobs.ts';
import { providerName } from './names.ts';
import { pageFields } from './paging.ts';

export const reportRequest = z.strictObject({
  state: z
    .enum(GRANT_STATES)
    .describe('`absent` is final. A lease that is `failed` may be reported `present` later.'),
  busy: z.boolean().optional().describe('For a lease: whether its holder is using it.'),
  exitCode: z
    .int32()
    .optional()
    .describe('For a job that ended by itself. Leave it out for one that answered a notice.'),
  checkpoint: field.text.optional(),
  message: field.text.optional().describe('Shown to the holder if it failed.'),
  fault: z
    .enum(FAULTS)
    .optional()
    .describe('With `failed`: whose fault it is. With `host`, a job waits for another provider.'),
});

export const grantQuery = z.strictObject({
  provider: providerName.optional().describe('Only those on this provider.'),
  ...pageFields,
});

export const grantSchema = z
  .object({
    id: z.string(),
    lease: z.string().optional(),
    job: z.string().optional(),
    project: z.string(),
    user: z.string().nullable(),
    provider: z.string(),
    copy: z.int(),
    role: z.literal('standby').optional(),
    whole: z.boolean().describe('It has the whole host.'),
    resources: field.amountsReply,
    items: field.itemsReply,
    numa: field.numaPinsReply,
    start: field.instantReply,
    end: field.instantReply.nullable().describe("A lease's end, or when a job's duration runs out."),
    want: z.enum(GRANT_WANTS),
    deadline: field.instantReply.optional().describe('While `leaving` or `absent`: when it must be gone.'),
    state: z.enum(GRANT_STATES).nullable().describe('What was last reported. Null asks for a report.'),
    busy: z.boolean().nullable(),
    message: z.string().nullable(),
    login: z.string().nullable(),
    sshKeys: z.array(z.string()).readonly(),
    ...workSchema.shape,
    copies: z.array(z.string()).optional().describe('For a job: the provider of each of its copies.'),
    inside: z.string().optional().describe('For a job: the lease that it runs inside.'),
    notice: field.durationReply.optional(),
    onReclaim: z.enum(RECLAIM_ACTIONS).optional(),
    checkpoint: z.string().nullable().optional(),
    version: z.int(),
  })
  .meta({ id: 'Grant' });

export type ReportRequest = z.input<typeof reportRequest>;
export type GrantQuery = z.input<typeof grantQuery>;
export type GrantReply = z.infer<typeof grantSchema>;

function jobFields({ work, run, lease, noticeSeconds, onReclaim, checkpoint }: Job): Partial<GrantReply> {
  const copies = run?.allocations.map(({ provider }) => provider);
  return {
    ...work,
    copies,
    inside: lease ?? undefined,
    notice: field.durationOrNull(noticeSeconds) as string,
    onReclaim,
    checkpoint,
  };
}

/**
 * Returns a grant as its driver sees it. Pass the user and the job if they are still known; events carry
 * neither.
 */
export function grantReply(grant: Grant, user?: User, job?: Job): GrantReply {
  const { provider, copy, role, whole = false, resources, items = {}, numa = [] } = grant.allocation;
  return {
    id: grant.id,
    lease: grant.lease ?? undefined,
    job: grant.job ?? undefined,
    project: grant.project,
    user: grant.user,
    provider,
    copy,
    role,
    whole,
    resources: plainResources(resources),
    items,
    numa,
    start: formatInstant(grant.start),
    end: field.instantOrNull(grant.end),
    want: grant.want,
    deadline: field.instantOrNull(grant.deadline) ?? undefined,
    state: grant.state,
    busy: grant.busy,
    message: grant.message,
    login: user?.login ?? null,
    sshKeys: user && !user.disabled ? user.sshKeys : [],
    ...(job && jobFields(job)),
    version: grant.version,
  };
}

export const driverSchema = z
  .object({
    name: z.string(),
    providers: z.record(z.enum(PROVIDER_STATUSES), z.int()).describe('How many have each status.'),
    grants: z.object({
      listed: z.int().describe('All that it has yet to report absent.'),
      waiting: z.int().describe('It owes a report on these, and still has time.'),
      overdue: z.int().describe('It owes a report on these, and their providers are unreachable.'),
      failed: z.int(),
    }),
    lastHeardAt: field.instantReply
      .nullable()
      .describe('When it last called the server process that answers. Null if it has not.'),
  })
  .meta({ id: 'Driver' });

export type DriverReply = z.infer<typeof driverSchema>;
