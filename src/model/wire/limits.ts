import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { HOSTS, LIMIT_RULES, type Limit, type LimitInput, WAIVERS } from '../limit.ts';
import type { Setting } from '../settings.ts';
import { isoDuration } from '../time/durations.ts';
import { plainResources } from '../values/amounts.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import { accountName, className } from './names.ts';

const span = field.duration(1, BOUNDS.horizonSeconds, 'horizon');
const ahead = field.duration(0, BOUNDS.horizonSeconds, 'horizon');

const countedClass = z.string().superRefine((name, context) => {
  const message = name === HOSTS ? undefined : className.safeParse(name).error?.issues[0]?.message;
  if (message) context.issues.push({ code: 'custom', message, input: name });
});

const caps = field
  .amountsBy(countedClass)
  .refine((amounts) => Object.keys(amounts).length > 0, 'name a class, such as {"gpu": 16} or {"hosts": 4}');

const limitRequest = z
  .strictObject({
    where: field.selector.describe('The providers that it binds. Default all that the project does not own.'),
    perUser: z.boolean().describe("Counts each person apart, and the project's programs as one."),
    maxDuration: span,
    maxAhead: ahead.describe('How far ahead a lease may start.'),
    concurrent: caps.describe('The most held at any instant. `hosts` counts whole hosts.'),
    budget: z
      .strictObject({ per: field.duration(1, BOUNDS.budgetPerSeconds, 'budgetPer'), hours: caps })
      .describe('The most resource-hours in every window of the length `per`.'),
    exemptWithin: ahead.describe('Waives this limit for a lease that ends within so long from now.'),
    releaseIfIdle: field
      .duration(1, BOUNDS.releaseIfIdleSeconds, 'releaseIfIdle')
      .describe('Imposed on each lease that it binds.'),
    waivableBy: z
      .enum(WAIVERS)
      .describe('Who may approve an entry of the waitlist that it refuses. Default `admin`.'),
    from: field.instant.describe('It binds only the part of a lease from this time on.'),
    until: field.instant.describe('It binds only the part of a lease before this time.'),
    timeZone: field.timeZone,
  })
  .partial()
  .refine(
    (limit) => LIMIT_RULES.some((rule) => limit[rule] !== undefined),
    `it limits nothing; give one of ${LIMIT_RULES.join(', ')}`,
  )
  .transform(
    ({ where, perUser, concurrent, budget, from, until, timeZone, ...spans }, context): LimitInput => ({
      where,
      perUser,
      maxDurationSeconds: spans.maxDuration,
      maxAheadSeconds: spans.maxAhead,
      concurrent,
      budget: budget && { perSeconds: budget.per, hours: budget.hours },
      exemptWithinSeconds: spans.exemptWithin,
      releaseIfIdleSeconds: spans.releaseIfIdle,
      waivableBy: spans.waivableBy,
      from: field.optionalMomentAt(context, 'from', from, timeZone),
      until: field.optionalMomentAt(context, 'until', until, timeZone),
    }),
  );

export const limitsRequest = listOf(limitRequest, 'limits');

export const limitSchema = z
  .object({
    where: z.string(),
    perUser: z.boolean(),
    maxDuration: field.durationReply,
    maxAhead: field.durationReply,
    concurrent: field.amountsReply,
    budget: z.object({ per: field.durationReply, hours: field.amountsReply }),
    exemptWithin: field.durationReply,
    releaseIfIdle: field.durationReply,
    waivableBy: z.enum(WAIVERS),
    from: field.instantReply,
    until: field.instantReply,
  })
  .partial()
  .meta({ id: 'Limit' });

const isSiteLimit = z.literal(true).optional().describe('Present if it is a limit of the whole site.');

const quantity = z.union([z.number(), field.durationReply]).nullable();

export const limitFindingSchema = z
  .object({
    index: z.int().describe("The limit's place among the project's, or with `site` among the site's."),
    site: isSiteLimit,
    rule: z.enum(LIMIT_RULES),
    class: z.string().optional(),
    allowed: quantity.describe('A duration, an amount, or resource-hours.'),
    used: quantity.optional().describe('By other leases.'),
    asked: quantity,
    window: z.object({ start: field.instantReply, end: field.instantReply.nullable() }).optional(),
    passesAt: field.instantReply.nullable().describe('When the same request passes by the clock alone.'),
  })
  .meta({ id: 'LimitFinding' });

export type LimitRequest = z.input<typeof limitRequest>;
export type LimitReply = z.infer<typeof limitSchema>;
export type LimitFinding = z.infer<typeof limitFindingSchema>;

export function limitReply({ where, perUser, concurrent, budget, ...spans }: Limit): LimitReply {
  const shown = (seconds: number | undefined): string | undefined =>
    seconds === undefined ? undefined : isoDuration(seconds);
  return {
    where,
    perUser,
    maxDuration: shown(spans.maxDurationSeconds),
    maxAhead: shown(spans.maxAheadSeconds),
    concurrent: concurrent && plainResources(concurrent),
    budget: budget && { per: isoDuration(budget.perSeconds), hours: plainResources(budget.hours) },
    exemptWithin: shown(spans.exemptWithinSeconds),
    releaseIfIdle: shown(spans.releaseIfIdleSeconds),
    waivableBy: spans.waivableBy,
    from: field.instantOrNull(spans.from) ?? undefined,
    until: field.instantOrNull(spans.until) ?? undefined,
  };
}

export const standingQuery = z.strictObject({
  user: accountName.optional().describe('Whose share of a `perUser` limit to give. Default yours.'),
});

const capSchema = z.object({
  class: z.string(),
  allowed: z.number(),
  held: z.number().describe('At this instant.'),
  left: z.number(),
});

const budgetSchema = z.object({
  class: z.string(),
  allowed: z.number(),
  spent: z.number().describe('In the window that ends now.'),
  booked: z.number().describe('In the window that starts now.'),
  left: z.number().describe('In the fullest window that now lies in.'),
  from: field.instantReply.describe('`spent`, `booked` and `left` count use from this time until `to`.'),
  to: field.instantReply,
  later: z
    .object({ start: field.instantReply, end: field.instantReply, booked: z.number(), left: z.number() })
    .nullable()
    .describe('The fullest window that starts after now. Null unless it leaves less than `left`.'),
});

const limitStandingSchema = z.object({
  limit: limitSchema,
  site: isSiteLimit,
  concurrent: z.array(capSchema),
  budget: z.array(budgetSchema).describe('In resource-hours.'),
});

export const standingSchema = z
  .object({
    project: z.string(),
    user: z
      .string()
      .nullable()
      .describe("Whom `perUser` limits are counted for. Null for the project's programs."),
    items: z.array(limitStandingSchema).describe("The project's limits in their order, and then the site's."),
  })
  .meta({ id: 'Standing' });

export type StandingQuery = z.input<typeof standingQuery>;
export type StandingReply = z.infer<typeof standingSchema>;
export type LimitStandingReply = z.infer<typeof limitStandingSchema>;

export const siteLimitsRequest = z.strictObject({ limits: limitsRequest });

export const siteLimitsSchema = z
  .object({ limits: z.array(limitSchema), version: z.int().describe('0 until they are first set.') })
  .meta({ id: 'SiteLimits' });

export type SiteLimitsRequest = z.input<typeof siteLimitsRequest>;
export type SiteLimitsReply = z.infer<typeof siteLimitsSchema>;

export function siteLimitsReply(setting: Setting<'limits'> | undefined): SiteLimitsReply {
  return { limits: setting?.value.map(limitReply) ?? [], version: setting?.version ?? 0 };
}
