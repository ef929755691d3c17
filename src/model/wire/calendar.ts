import { z } from 'zod';
import { plainResources, type Resources } from '../amounts.ts';
import { BOUNDS } from '../bounds.ts';
import type { Moment } from '../instants.ts';
import * as field from './fields.ts';
import { pageFields } from './paging.ts';

/** In a query string an unescaped `+` arrives as a space, and `09:00:00 01:00` can mean nothing else. */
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

export const calendarRowsQuery = z
  .strictObject({ ...calendarFields, ...pageFields })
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
    name: z
      .string()
      .nullish()
      .describe('This, `project` and `user`: only on your own, or on an open calendar.'),
    project: z.string().optional(),
    user: z.string().nullish(),
  })
  .meta({ id: 'Block' });

export const calendarRowSchema = z.object({ name: z.string(), blocks: z.array(blockSchema) });

export type CalendarQuery = z.input<typeof calendarQuery>;
export type CalendarRowsQuery = z.input<typeof calendarRowsQuery>;
export type CalendarReply = z.infer<typeof calendarSchema>;
export type BlockReply = z.infer<typeof blockSchema>;
export type CalendarRowReply = z.infer<typeof calendarRowSchema>;

/** `hosts` is already a plain count; the classes are in their integer form. */
export function freeReply(amounts: Resources): Record<string, number> {
  return { ...plainResources(amounts), hosts: amounts.hosts ?? 0 };
}
