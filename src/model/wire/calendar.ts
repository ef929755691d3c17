import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { JOB_STATUSES } from '../job.ts';
import { LEASE_STATUSES } from '../lease-status.ts';
import { PROVIDER_KINDS, PROVIDER_STATUSES } from '../provider.ts';
import { type Moment, parseMoment } from '../time/instants.ts';
import { plainResources, type Resources } from '../values/amounts.ts';
import * as field from './fields.ts';
import { labelKey } from './names.ts';
import { pageFields, wholeNumber } from './paging.ts';

/**
 * In a query string an unescaped `+` arrives as a space. `09:00:00 01:00` can only mean `09:00:00+01:00`, so
 * it is read that way.
 */
const SPACED_OFFSET = /(?<=:\d\d(?:\.\d+)?) (?=\d\d:\d\d$)/;

export const rangeFields = {
  from: field.instant.optional(),
  to: field.instant.optional(),
  timeZone: field.timeZone.optional(),
};

export interface Range {
  readonly from: Moment | undefined;
  readonly to: Moment | undefined;
}

export function rangeOf(
  query: { from?: string; to?: string; timeZone?: string },
  context: field.Context,
): Range {
  const read = (name: 'from' | 'to'): Moment | undefined => {
    const value = query[name]?.replace(SPACED_OFFSET, '+');
    return value === undefined ? undefined : field.momentAt(context, name, value, query.timeZone);
  };
  return { from: read('from'), to: read('to') };
}

const calendarFields = {
  ...rangeFields,
  from: rangeFields.from.describe('Default `now`.'),
  to: rangeFields.to.describe('Default: a week after `from`.'),
  where: field.selector.optional(),
};

export const calendarQuery = z
  .strictObject({
    ...calendarFields,
    step: field
      .duration(1, BOUNDS.horizonSeconds, 'horizon')
      .optional()
      .describe('Gives buckets of this length, each with what stays free throughout.'),
  })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const groupBy = labelKey
  .optional()
  .describe('A label. Providers that share a value of it come together, and those without it last.');

const rowFields = {
  where: calendarFields.where,
  groupBy,
  search: field.text.optional().describe('Only the providers with this in their name, in any case.'),
  mineSince: field.instant
    .transform((value, context) =>
      field.attempt(context, [], () => parseMoment(value.replace(SPACED_OFFSET, '+'))),
    )
    .optional()
    .describe(
      'Only the providers on which you have a lease, an assigned copy or a job, or had a lease after this time. It may be `now`.',
    ),
};

export const calendarGroupsQuery = z.strictObject(rowFields);

export const calendarRowsQuery = z
  .strictObject({
    ...calendarFields,
    ...pageFields,
    ...rowFields,
    past: z
      .enum(['true', 'false'])
      .optional()
      .describe('With `true`, the blocks include leases that have ended.'),
    order: z
      .enum(['name', 'natural'])
      .optional()
      .describe('Within a group. `natural` has hosts before pools, and `n2` before `n10`. Default `name`.'),
    offset: wholeNumber.optional().describe('How many rows to pass over at the start of the list.'),
  })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const freeSchema = field.amountsReply.describe('`hosts` (wholly unleased) and each class.');

export const calendarSchema = z
  .object({
    capacity: freeSchema,
    slots: z.array(z.object({ start: field.instantReply, end: field.instantReply, free: freeSchema })),
  })
  .meta({ id: 'Calendar' });

const blockSchema = z
  .object({
    start: field.instantReply,
    end: field.instantReply.nullable().describe('Null if no end is known.'),
    kind: z.enum(['lease', 'job', 'maintenance']),
    resources: field.amountsReply,
    id: z.string().optional().describe('Only on your own.'),
    version: z.int().optional().describe('Only on your own leases and jobs.'),
    name: z
      .string()
      .nullish()
      .describe('This, `project` and `user`: only on your own, or on an open calendar.'),
    project: z.string().optional(),
    user: z.string().nullish(),
    status: z
      .enum([...LEASE_STATUSES, ...JOB_STATUSES])
      .optional()
      .describe('This, `degraded` and `changeable`: only on your own.'),
    lease: z.string().optional().describe('On a job of your own: the lease that it runs inside.'),
    degraded: z.boolean().optional(),
    changeable: z.boolean().optional().describe('Whether your role lets you change it.'),
    assigned: z
      .literal(true)
      .optional()
      .describe('A copy here is assigned to you. The lease then counts as your own.'),
  })
  .meta({ id: 'Block' });

export const calendarRowSchema = z.object({
  name: z.string(),
  kind: z.enum(PROVIDER_KINDS),
  status: z.enum(PROVIDER_STATUSES),
  resources: field.amountsReply,
  openUntil: field.instantReply
    .optional()
    .describe('Only if another project owns it: the latest end of a lease that you may have there.'),
  blocks: z.array(blockSchema),
});

export const calendarGroupsSchema = z
  .object({
    groups: z.array(
      z.object({
        value: z.string().nullable().describe('Null for the providers that lack the label.'),
        providers: z.int(),
      }),
    ),
  })
  .meta({ id: 'CalendarGroups' });

export type CalendarQuery = z.input<typeof calendarQuery>;
export type CalendarRowsQuery = z.input<typeof calendarRowsQuery>;
export type CalendarGroupsQuery = z.input<typeof calendarGroupsQuery>;
export type CalendarGroupsReply = z.infer<typeof calendarGroupsSchema>;
export type CalendarReply = z.infer<typeof calendarSchema>;
export type BlockReply = z.infer<typeof blockSchema>;
export type CalendarRowReply = z.infer<typeof calendarRowSchema>;

/**
 * Converts free amounts for a reply. `hosts` is already a plain count, and the other classes are in integer
 * form.
 */
export function freeReply(amounts: Resources): Record<string, number> {
  return Object.assign(plainResources(amounts), { hosts: amounts.hosts ?? 0 });
}
