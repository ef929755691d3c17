import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { FAULTS, GRANT_STATES, GRANT_WANTS, type Grant } from '../grant.ts';
import { type Job, RECLAIM_ACTIONS, withoutSecrets } from '../job.ts';
import { PROVIDER_STATUSES } from '../provider.ts';
import { formatInstant } from '../time/instants.ts';
import { plainResources } from '../values/amounts.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import { workSchema } from './jobs.ts';
import { providerName } from './names.ts';
import { pageFields } from './paging.ts';
import { providerSchema } from './providers.ts';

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
  message: field.text
    .optional()
    .describe('Shown to the holder if it failed. With `present`, it is a warning on a job.'),
  fault: z
    .enum(FAULTS)
    .optional()
    .describe('With `failed`: whose fault it is. With `host`, a job waits for another provider.'),
});

export const reportsRequest = z.strictObject({
  items: listOf(
    reportRequest.extend({
      id: field.text.describe("The grant's id."),
      ifVersion: z
        .int()
        .min(1)
        .optional()
        .describe('Refuses this report unless the grant is at this `version`.'),
    }),
    'reportsPerRequest',
  ),
});

export const reportsSchema = z.object({
  refused: z
    .array(z.object({ id: z.string(), code: z.string(), detail: z.string() }))
    .describe('The reports that were not stored, each with the error that it would have got alone.'),
});

export const grantQuery = z.strictObject({
  provider: providerName.optional().describe('Only those on this provider.'),
  ...pageFields,
});

/** The fields that all the grants of a job have in common. */
const jobFieldsSchema = z.object({
  ...workSchema.shape,
  copies: z.array(z.string()).optional().describe('For a job: the provider of each of its copies.'),
  port: z
    .int()
    .optional()
    .describe('For a command with several copies: a port for them on the first provider.'),
  inside: z.string().optional().describe('For a job: the lease that it runs inside.'),
  notice: field.durationReply.optional(),
  onReclaim: z.enum(RECLAIM_ACTIONS).optional(),
  checkpoint: z.string().nullable().optional(),
});

export const grantSchema = z
  .object({
    id: z.string(),
    lease: z.string().optional(),
    reservation: z.string().optional().describe("For a lease: the id of the copy's reservation."),
    beforeEnd: z
      .literal('snapshot')
      .optional()
      .describe("Blazar's `before_end`, if it asks that the holder's servers be saved as images."),
    leaseEnded: z
      .literal(true)
      .optional()
      .describe(
        'It is `absent` because its lease has ended, and not because that moved, shrank or lost a host.',
      ),
    job: z.string().optional(),
    project: z.string(),
    keystoneProjects: z
      .array(z.string())
      .optional()
      .describe('The ids of the Keystone projects that map to the project, if there are any.'),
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
    userDisabled: z.literal(true).optional().describe('The user is disabled, and must not be let in.'),
    ...jobFieldsSchema.shape,
    version: z.int(),
  })
  .meta({ id: 'Grant' });

export const holderSchema = z
  .object({
    login: z.string().nullable().describe('Null if the user has none, is disabled or does not exist.'),
    sshKeys: z.array(z.string()).readonly(),
  })
  .meta({ id: 'Holder' });

export const changesQuery = z.strictObject({
  provider: providerName.optional().describe('Only this provider and its grants.'),
  within: field
    .duration(1, BOUNDS.horizonSeconds, 'horizon')
    .optional()
    .describe('Leaves out the `upcoming` grants that start later than this from now.'),
  cursor: z.string().optional().describe('The `cursor` of the last reply. Without it, everything is sent.'),
  wait: field
    .duration(0, BOUNDS.waitSeconds, 'wait')
    .optional()
    .describe('How long to wait for a change, if there is none yet.'),
});

export const changesSchema = z
  .object({
    reset: z.boolean().describe('Forget all providers and grants first, because everything is sent again.'),
    removed: z.array(z.string()).describe("The providers that are no longer this driver's."),
    providers: z
      .array(providerSchema)
      .describe('The providers on which something changed. Forget the grants that they had.'),
    grants: z
      .array(grantSchema)
      .describe(
        "All the grants of those providers, without their jobs' fields. They may go on in the next page.",
      ),
    jobs: z
      .record(z.string(), jobFieldsSchema)
      .describe("The fields that each job's grants share, by its id."),
    more: z.boolean().describe('Another page follows. Read it before you act.'),
    cursor: z.string(),
  })
  .meta({ id: 'DriverChanges' });

export type HolderReply = z.infer<typeof holderSchema>;
export type ChangesQuery = z.input<typeof changesQuery>;
export type ChangesReply = z.infer<typeof changesSchema>;
export type ReportsRequest = z.input<typeof reportsRequest>;
export type ReportsReply = z.infer<typeof reportsSchema>;
export type JobFields = z.infer<typeof jobFieldsSchema>;
export type ReportRequest = z.input<typeof reportRequest>;
export type GrantQuery = z.input<typeof grantQuery>;
export type GrantReply = z.infer<typeof grantSchema>;

export function jobFields(job: Job, showsSecrets = false): JobFields {
  const { work, run, lease, noticeSeconds, onReclaim, checkpoint } = job;
  const copies = run?.allocations.map(({ provider }) => provider);
  return {
    ...(showsSecrets ? work : withoutSecrets(work)),
    copies,
    port: run?.port,
    inside: lease ?? undefined,
    notice: field.durationOrNull(noticeSeconds) as string,
    onReclaim,
    checkpoint,
  };
}

/** Returns the fields that a grant has by itself. It is what events carry, so it names no account. */
export function grantReply(grant: Grant): GrantReply {
  const { provider, copy, role, whole = false, resources, items = {}, numa = [] } = grant.allocation;
  return {
    id: grant.id,
    lease: grant.lease ?? undefined,
    reservation: grant.lease === null ? undefined : grant.source,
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
    login: null,
    sshKeys: [],
    version: grant.version,
  };
}

export const driverSchema = z
  .object({
    name: z.string(),
    tokens: z.int().describe('How many tokens of its own it has that have not expired.'),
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
