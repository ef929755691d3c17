import type { Job, Lease, LeaseholdEvent } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { harmless, padded } from '../../terminal/text.ts';
import { holdsText } from './lease.ts';
import { titleOf } from './title.ts';
import { amountsText, demandText, placesText } from './values.ts';

/** Fixed, because lines that come later must line up with those already printed. */
const WIDTHS = [6, 23, 16, 16];

function line(clock: Clock, [seq = '', ...cells]: readonly string[]): string {
  const widths = WIDTHS.with(1, Math.max(WIDTHS[1] ?? 0, clock.titled('TIME').length));
  const rest = cells.map((cell, index) => padded(harmless(cell), widths[index + 1] ?? 0));
  return [padded(seq, widths[0] ?? 0, 'right'), ...rest].join('  ');
}

export function eventHeader(clock: Clock): string {
  return line(clock, ['SEQ', clock.titled('TIME'), 'TYPE', 'ACTOR', 'ABOUT']);
}

export function eventLine(event: LeaseholdEvent, clock: Clock): string {
  const { seq, time, type, actor } = event;
  return line(clock, [String(seq), clock.local(time, 'second'), type, actor, about(event, clock)]);
}

function about({ data }: LeaseholdEvent, clock: Clock): string {
  if ('reservations' in data) return `${titleOf(data)}: ${holdsText(data)}, ${windowText(data, clock)}`;
  if ('reclaims' in data) return `${titleOf(data)}: ${jobNews(data, clock)}`;
  if ('want' in data) return `${data.lease ? 'lease' : 'job'} on ${data.provider}: ${data.want}`;
  return `${data.name}: ${[data.status, amountsText(data.resources)].filter(Boolean).join(', ')}`;
}

function windowText({ start, end }: Lease, clock: Clock): string {
  return `${clock.local(start)} until ${end === null ? 'released' : clock.local(end)}`;
}

function jobNews(job: Job, clock: Clock): string {
  if (job.deadline !== null) return `must leave by ${clock.local(job.deadline)}; ${job.reason}`;
  return job.allocations.length > 0
    ? `on ${placesText(job.allocations, 2)}`
    : (job.reason ?? demandText(job));
}
