import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { JOB_STATUSES, type Job } from '../job.ts';
import type { Lease } from '../lease.ts';
import { LEASE_STATUSES } from '../lease-status.ts';
import {
  asReported,
  graceOf,
  PROVIDER_KINDS,
  PROVIDER_STATUSES,
  type Provider,
  type Quarantine,
} from '../provider.ts';
import { isoDuration } from '../time/durations.ts';
import { formatInstant } from '../time/instants.ts';
import { plainResources } from '../values/amounts.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import { accountName, providerName } from './names.ts';
import { pageFields } from './paging.ts';

/** A program may write back a provider as it read it, with fields that are newer than the program. */
const readOnly = z.looseObject({}).nullable().describe('Read-only. It may be sent back as it was read.');

const fields = z
  .strictObject({
    kind: z
      .enum(PROVIDER_KINDS)
      .describe('A `host` (the default), or a `pool` of storage, addresses or licences.'),
    status: z.enum(PROVIDER_STATUSES).describe('`draining` keeps what it has and takes nothing new.'),
    resources: field.resources,
    labels: field.labels,
    cleaningTime: field
      .duration(0, BOUNDS.cleaningTimeSeconds, 'cleaningTime')
      .describe('The gap kept between two leases.'),
    reclaimMargin: field
      .duration(0, BOUNDS.reclaimMarginSeconds, 'reclaimMargin')
      .describe('How long before a lease its jobs should be gone.'),
    items: field.items.describe(
      'Names for the units of a class, which also give its amount. GPUs are "0", "1"… unless named.',
    ),
    downItems: field.items.describe('The broken items, by class.'),
    numa: field.numaCells,
    attachedTo: field.selector
      .nullable()
      .describe('For a pool: a selector of the hosts that reach it. Default all.'),
    owner: accountName
      .nullable()
      .describe(
        'The project that comes first on it. Other projects may only borrow it, or use `openWithin`.',
      ),
    openWithin: field
      .duration(0, BOUNDS.horizonSeconds, 'horizon')
      .nullable()
      .transform((seconds) => seconds ?? 0)
      .describe('Other projects may lease an owned provider for windows that end within this long of now.'),
    driver: accountName.nullable().describe('The driver that enforces it.'),
    confirmWithin: field
      .duration(1, BOUNDS.confirmWithinSeconds, 'confirmWithin')
      .describe('How long its driver has to answer for a grant. Default `5m`.'),
    downGrace: field
      .duration(0, BOUNDS.downGraceSeconds, 'downGrace')
      .describe('How long running work stays after its driver reports it down or smaller. Default `5m`.'),
    grace: readOnly,
    quarantine: readOnly,
  })
  .partial();

type Gaps = Pick<
  z.output<typeof fields>,
  'cleaningTime' | 'reclaimMargin' | 'openWithin' | 'confirmWithin' | 'downGrace' | 'grace' | 'quarantine'
>;

function inSeconds<T extends Gaps>({
  cleaningTime,
  reclaimMargin,
  openWithin,
  confirmWithin,
  downGrace,
  grace: _grace,
  quarantine: _quarantine,
  ...rest
}: T): Omit<T, keyof Gaps> &
  Record<
    | 'cleaningSeconds'
    | 'reclaimMarginSeconds'
    | 'openWithinSeconds'
    | 'confirmWithinSeconds'
    | 'downGraceSeconds',
    number | undefined
  > {
  return {
    ...rest,
    cleaningSeconds: cleaningTime,
    reclaimMarginSeconds: reclaimMargin,
    openWithinSeconds: openWithin,
    confirmWithinSeconds: confirmWithin,
    downGraceSeconds: downGrace,
  };
}

export const providerRequest = fields.transform(inSeconds);

const namedFields = fields.extend({
  name: providerName,
  ifVersion: z
    .int()
    .min(0)
    .optional()
    .describe('The version that it must be at, as with `If-Match`. 0 means that it must not exist.'),
});

export const providersRequest = z.strictObject({
  items: listOf(namedFields.transform(inSeconds), 'providersPerRequest'),
});

export const providerPatch = fields
  .extend({
    resources: field.resourcesPatch.optional(),
    labels: field.labelsPatch.nullish(),
    items: field.itemsPatch.nullish().describe('Merged into the items. Null removes the names of a class.'),
    downItems: field.itemsPatch
      .nullish()
      .describe('Merged into the broken items. Null mends a class, or all of them.'),
    numa: field.numaCells
      .nullable()
      .transform((cells) => cells ?? [])
      .optional(),
  })
  .transform(inSeconds);

export const providersPatch = z.strictObject({
  names: listOf(providerName, 'providersPerRequest'),
  change: providerPatch,
});

export type ProvidersPatchRequest = z.input<typeof providersPatch>;

export const providerQuery = z.strictObject({
  where: field.selector.optional(),
  search: field.text.optional().describe('Only those with this in their name, in any case.'),
  status: z.enum(PROVIDER_STATUSES).optional(),
  order: z.enum(['name', 'natural']).optional().describe('`natural` has `n2` before `n10`. Default `name`.'),
  ...pageFields,
});

export const providerSchema = z
  .object({
    name: z.string(),
    kind: z.enum(PROVIDER_KINDS),
    status: z.enum(PROVIDER_STATUSES),
    resources: field.amountsReply,
    labels: field.labelsReply,
    cleaningTime: field.durationReply,
    reclaimMargin: field.durationReply,
    items: field.itemsReply.describe('The names that were given.'),
    downItems: field.itemsReply,
    numa: field.numaCellsReply,
    attachedTo: z.string().nullable(),
    owned: z.boolean(),
    owner: z.string().nullable().optional().describe('Left out if it is a project that you are not in.'),
    openWithin: field.durationReply,
    driver: z.string().nullable(),
    confirmWithin: field.durationReply,
    downGrace: field.durationReply,
    grace: z
      .object({ since: field.instantReply, until: field.instantReply, reason: z.string() })
      .nullable()
      .describe(
        'Its driver reports it down or smaller. It takes nothing new, and running work stays `until`.',
      ),
    quarantine: z
      .object({
        since: field.instantReply,
        retryAt: field.instantReply.nullable().describe('When one job may try it. Null once one may.'),
        reason: z.string(),
      })
      .nullable()
      .describe('Launches keep failing there, so it takes nothing new.'),
    version: z.int(),
  })
  .meta({ id: 'Provider' });

export const providersSchema = z.object({
  items: z.array(providerSchema),
  created: z.int().describe('How many of them are new.'),
});

export type ProviderRequest = z.input<typeof providerRequest>;
export type NamedProviderRequest = z.input<typeof providersRequest>['items'][number];
export type ProviderPatchRequest = z.input<typeof providerPatch>;
export type ProviderQuery = z.input<typeof providerQuery>;
export type ProviderReply = z.infer<typeof providerSchema>;
export type ProvidersReply = z.infer<typeof providersSchema>;

/** Tells whether the reader may learn that this project owns a provider. */
export type KnowsOwner = (project: string) => boolean;

/** The driver's message may name an account, so only those who may know of the project read it. */
function quarantineReply(quarantine: Quarantine, knowsProject: KnowsOwner): ProviderReply['quarantine'] {
  const { since, retryAt, message, project } = quarantine;
  const last = message !== null && knowsProject(project) ? `, the last with: ${message}` : '';
  return {
    since: formatInstant(since),
    retryAt: field.instantOrNull(retryAt),
    reason: `launches keep failing there${last}`,
  };
}

export function providerReply(stored: Provider, knowsOwner: KnowsOwner): ProviderReply {
  const provider = asReported(stored);
  const { owner, quarantine } = provider;
  const grace = graceOf(provider);
  return {
    name: provider.name,
    kind: provider.kind,
    status: provider.status,
    resources: plainResources(provider.resources),
    labels: provider.labels,
    cleaningTime: isoDuration(provider.cleaningSeconds),
    reclaimMargin: isoDuration(provider.reclaimMarginSeconds),
    items: provider.items,
    downItems: provider.downItems,
    numa: provider.numa,
    attachedTo: provider.attachedTo,
    owned: owner !== null,
    ...((owner === null || knowsOwner(owner)) && { owner }),
    openWithin: isoDuration(provider.openWithinSeconds),
    driver: provider.driver,
    confirmWithin: isoDuration(provider.confirmWithinSeconds),
    downGrace: isoDuration(provider.downGraceSeconds),
    grace: grace && { ...grace, since: formatInstant(grace.since), until: formatInstant(grace.until) },
    quarantine: quarantine && quarantineReply(quarantine, knowsOwner),
    version: provider.version,
  };
}

export const labelsQuery = z.strictObject({ where: field.selector.optional() });

const counts = { hosts: z.int(), pools: z.int() };

const labelSchema = z.object({
  key: z.string(),
  ...counts,
  distinct: z.int().describe('How many values it has, listed or not.'),
  values: z
    .array(z.object({ value: z.string(), ...counts }))
    .readonly()
    .describe('As text, in natural order. Of more than `listedValues`, the commonest.'),
});

const classSchema = z.object({
  name: z.string(),
  ...counts,
  total: z.number(),
  largest: z.number().describe('The most that one provider has.'),
});

export const labelsSchema = z
  .object({
    ...counts,
    labels: z.array(labelSchema).readonly().describe('Of more than `listedKeys`, the commonest.'),
    classes: z.array(classSchema).describe('Of more than `listedKeys`, the commonest.'),
  })
  .meta({ id: 'Labels' });

export type LabelsQuery = z.input<typeof labelsQuery>;
export type LabelsReply = z.infer<typeof labelsSchema>;
export type LabelReply = z.infer<typeof labelSchema>;
export type ClassReply = z.infer<typeof classSchema>;

const holderFields = {
  id: z.string(),
  name: z.string().nullable(),
  project: z.string(),
  user: z.string().nullable(),
};

export const affectedLeaseSchema = z.object({
  ...holderFields,
  status: z.enum(LEASE_STATUSES),
  start: field.instantReply,
  end: field.instantReply.nullable(),
});

export const affectedJobSchema = z.object({ ...holderFields, status: z.enum(JOB_STATUSES) });

export function affectedLeaseReply(lease: Lease): z.infer<typeof affectedLeaseSchema> {
  const { id, name, project, user, status } = lease;
  return {
    id,
    name,
    project,
    user,
    status,
    start: formatInstant(lease.start),
    end: field.instantOrNull(lease.end),
  };
}

export function affectedJobReply({
  id,
  name,
  project,
  user,
  status,
}: Job): z.infer<typeof affectedJobSchema> {
  return { id, name, project, user, status };
}

export const impactSchema = z
  .object({
    leases: z
      .array(
        affectedLeaseSchema.extend({
          degraded: z.boolean().describe('Whether it is degraded now.'),
          ifDown: z.enum(['moved', 'degraded']),
        }),
      )
      .describe('Earliest first. They stay if it drains, and keep it from being deleted.'),
    jobs: z
      .array(affectedJobSchema)
      .describe('They stay if it drains, and are reclaimed at once if it goes down or is deleted.'),
  })
  .meta({ id: 'Impact' });

export type ImpactReply = z.infer<typeof impactSchema>;

export function impactedLeaseReply(lease: Lease, movesIfDown: boolean): ImpactReply['leases'][number] {
  return {
    ...affectedLeaseReply(lease),
    degraded: lease.degraded,
    ifDown: movesIfDown ? 'moved' : 'degraded',
  };
}
