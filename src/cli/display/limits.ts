import type { LimitStanding, Standing } from '../../client/index.ts';
import { table } from '../../terminal/output.ts';
import { amountText, durationText } from './values.ts';

/** Resource-hours, to a hundredth. */
export function hoursText(className: string, hours: number): string {
  return amountText(className, Number(hours.toFixed(2)));
}

interface Rule {
  readonly text: string;
  readonly taken?: string;
  readonly left?: string;
}

function span(iso: string): string {
  return durationText(iso) || '0s';
}

function rulesOf({ limit, concurrent, budget }: LimitStanding): Rule[] {
  const { maxDuration, maxAhead, releaseIfIdle } = limit;
  return [
    ...(maxDuration ? [{ text: `lasts at most ${span(maxDuration)}` }] : []),
    ...(maxAhead ? [{ text: `starts at most ${span(maxAhead)} ahead` }] : []),
    ...(releaseIfIdle ? [{ text: `released after ${span(releaseIfIdle)} idle` }] : []),
    ...concurrent.map(({ class: name, allowed, held, left }) => ({
      text: `${amountText(name, allowed)} ${name} at once`,
      taken: `${amountText(name, held)} held`,
      left: amountText(name, left),
    })),
    ...budget.map(({ class: name, allowed, spent, booked, left }) => ({
      text: `${hoursText(name, allowed)} hours of ${name} per ${durationText(limit.budget?.per ?? null)}`,
      taken: `${hoursText(name, spent)} spent, ${hoursText(name, booked)} booked`,
      left: hoursText(name, left),
    })),
  ];
}

function scopeOf({ limit: { where, perUser, exemptWithin } }: LimitStanding): string {
  const exemption = exemptWithin && `unless it ends within ${span(exemptWithin)}`;
  return [perUser && 'per user', where && `on ${where}`, exemption].filter(Boolean).join(', ');
}

/** One limit in a line. */
export function limitText(standing: LimitStanding): string {
  return [...rulesOf(standing).map(({ text }) => text), scopeOf(standing)].filter(Boolean).join(', ');
}

export function standingLines({ project, user, items }: Standing): string[] {
  if (items.length === 0) return [`${project} has no limits.`];
  const rows = items.flatMap((item, index) =>
    rulesOf(item).map((rule) => ({ ...rule, number: String(index + 1), scope: scopeOf(item) })),
  );
  const share = items.some(({ limit }) => limit.perUser) ? ` (per user: for ${user ?? 'its programs'})` : '';
  return [
    `Limits of ${project}${share}`,
    '',
    ...table(rows, [
      { title: '#', cell: ({ number }) => number },
      { title: 'LIMIT', cell: ({ text }) => text },
      { title: 'TAKEN', cell: ({ taken = '' }) => taken, optional: true },
      { title: 'LEFT', cell: ({ left = '' }) => left, align: 'right', optional: true },
      { title: 'APPLIES', cell: ({ scope }) => scope, optional: true },
    ]),
  ];
}
