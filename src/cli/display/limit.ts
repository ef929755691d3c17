import type { Limit, LimitStanding, Standing } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { table } from '../../terminal/output.ts';
import { amountText, durationText, hoursText } from './values.ts';

/** A limit, with what is used of it if that is known. */
type Shown = Pick<LimitStanding, 'limit'> & Partial<LimitStanding>;

interface Rule {
  readonly text: string;
  readonly taken?: string;
  readonly left?: string;
}

function span(iso: string): string {
  return durationText(iso) || '0s';
}

function rulesOf({ limit, concurrent, budget }: Shown): Rule[] {
  const { maxDuration, maxAhead, releaseIfIdle } = limit;
  return [
    ...(maxDuration ? [{ text: `lasts at most ${span(maxDuration)}` }] : []),
    ...(maxAhead ? [{ text: `starts at most ${span(maxAhead)} ahead` }] : []),
    ...(releaseIfIdle ? [{ text: `released after ${span(releaseIfIdle)} idle` }] : []),
    ...Object.entries(limit.concurrent ?? {}).map(([name, allowed]) => {
      const used = concurrent?.find((each) => each.class === name);
      return {
        text: `${amountText(name, allowed)} ${name} at once`,
        ...(used && { taken: `${amountText(name, used.held)} held`, left: amountText(name, used.left) }),
      };
    }),
    ...Object.entries(limit.budget?.hours ?? {}).map(([name, allowed]) => {
      const used = budget?.find((each) => each.class === name);
      return {
        text: `${hoursText(name, allowed)} hours of ${name} per ${durationText(limit.budget?.per ?? null)}`,
        ...(used && {
          taken: `${hoursText(name, used.spent)} spent, ${hoursText(name, used.booked)} booked`,
          left: hoursText(name, used.left),
        }),
      };
    }),
  ];
}

function scopeOf({ where, perUser, exemptWithin, from, until, waivableBy }: Limit, clock: Clock): string {
  const dates = [from && `from ${clock.withZone(from)}`, until && `until ${clock.withZone(until)}`];
  const exemption = exemptWithin && `unless it ends within ${span(exemptWithin)}`;
  const waiver = waivableBy && `waivable by ${waivableBy}`;
  return [perUser && 'per user', where && `on ${where}`, ...dates, exemption, waiver]
    .filter(Boolean)
    .join(', ');
}

/** Describes a limit in one line. */
export function limitText(limit: Limit, clock: Clock): string {
  return [...rulesOf({ limit }).map(({ text }) => text), scopeOf(limit, clock)].filter(Boolean).join(', ');
}

function limitTable(items: readonly Shown[], clock: Clock): string[] {
  const firstOfSite = items.findIndex(({ site }) => site);
  const rows = items.flatMap((item, index) => {
    const number = item.site ? `site ${index - firstOfSite + 1}` : String(index + 1);
    return rulesOf(item).map((rule) => ({ ...rule, number, scope: scopeOf(item.limit, clock) }));
  });
  return table(rows, [
    { title: '#', cell: ({ number }) => number },
    { title: 'LIMIT', cell: ({ text }) => text },
    { title: 'TAKEN', cell: ({ taken = '' }) => taken, optional: true },
    { title: 'LEFT', cell: ({ left = '' }) => left, align: 'right', optional: true },
    { title: 'APPLIES', cell: ({ scope }) => scope, optional: true },
  ]);
}

export function limitUsageLines({ project, user, items }: Standing, clock: Clock): string[] {
  if (items.length === 0) return [`${project} has no limits.`];
  const share = items.some(({ limit }) => limit.perUser) ? ` (per user: for ${user ?? 'its programs'})` : '';
  return [`Limits of ${project}${share}`, '', ...limitTable(items, clock)];
}

export function siteLimitLines(limits: readonly Limit[], clock: Clock): string[] {
  if (limits.length === 0) return ['The site has no limits.'];
  return [
    'Limits of the site, for each project',
    '',
    ...limitTable(
      limits.map((limit) => ({ limit })),
      clock,
    ),
  ];
}
