// The text of the timeline's headings, bars and forecasts.

import type { Block, Forecast } from '../../client/index.ts';
import { costText } from '../../model/statement.ts';
import { amountIn, amountsText, amountText, inClassOrder } from '../format/amounts.ts';
import { refusalText } from '../format/errors.ts';
import { valueText } from '../format/selector.ts';
import { countText, listText } from '../format/text.ts';
import { durationText, type Period } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { providersOf, titleOf } from '../holdings/holding.ts';
import type { Bar } from './geometry/bars.ts';
import type { Group } from './geometry/lines.ts';
import { lengthOf } from './geometry/viewport.ts';

export function groupTitle({ value }: Group, label: string): string {
  return value === null ? `No ${label}` : `${label}: ${valueText(value)}`;
}

/** Formats a period with its length: `Mon 1 Mar, 09:00 – 17:00 (8 hours)`. */
export function periodText(period: Period, zone: Zone): string {
  if (period.end === Infinity) return `From ${zone.dayAndTime(period.start)}, with no set end`;
  return `${zone.window(period.start, period.end)} (${durationText(lengthOf(period))})`;
}

/** Formats only the most important class of some resources: `2 GPUs`. */
export function headlineAmount({ resources }: Pick<Block, 'resources'>): string {
  const [first] = inClassOrder(Object.keys(resources));
  return first === undefined ? '' : amountText(first, amountIn(resources, first));
}

export function blockTitle({ kind, name, id, lease }: Block): string {
  if (kind === 'maintenance') return name ? `Maintenance: ${name}` : 'Maintenance';
  if (kind === 'lease') return id ? titleOf('Lease', { id, name: name ?? null }) : (name ?? 'Booked');
  if (lease) return name ? `Job ${name}` : 'A job of the lease';
  return name ? `Lent to ${name}` : 'Lent';
}

export function barTitle({ blocks, ownCount }: Bar): string {
  const [first] = blocks;
  if (blocks.length === 1) return blockTitle(first);
  return countText(blocks.length, first.kind) + (ownCount > 0 ? `, ${ownCount} yours` : '');
}

/** Returns the short text on a bar. */
export function barLabel(bar: Bar): string {
  const [block, another] = bar.blocks;
  if (another) return barTitle(bar);
  const amount = bar.isSlice && headlineAmount(block);
  const state = block.degraded
    ? 'degraded'
    : ['held', 'reclaiming'].find((status) => status === block.status);
  return [barTitle(bar), amount, state].filter(Boolean).join(' · ');
}

/** Describes a bar in full, for its tooltip and for screen readers. */
export function barText(bar: Bar, provider: string, zone: Zone): string {
  const [block, another] = bar.blocks;
  const amounts = another ? '' : bar.isSlice ? amountsText(block.resources) : 'all';
  const holder = bar.look === 'mine' && !another ? ', yours' : '';
  return `${barTitle(bar)}${holder}: ${amounts && `${amounts} of `}${provider}, ${periodText(bar, zone)}`;
}

/** Says whether a draft fits, and what else would happen. `drawnOn` lists the providers under it. */
export function forecastText(forecast: Forecast, drawnOn: readonly string[], zone: Zone): string {
  const { fits, reservations, moves, start, readyAt } = forecast;
  if (!fits) return `Does not fit. ${refusalText(forecast, zone)}`;
  const providers = providersOf(reservations.flatMap(({ allocations }) => allocations));
  const cost = costText(forecast);
  return [
    drawnOn.every((provider) => providers.includes(provider))
      ? 'Fits.'
      : `Fits, on ${listText(providers, 3)} instead.`,
    cost ? `It costs ${cost}.` : [],
    moves > 0 ? `${countText(moves, 'other lease')} would change hosts to make room.` : [],
    readyAt && readyAt > start ? `Jobs must leave first, so it is ready ${zone.dayAndTime(readyAt)}.` : [],
  ]
    .flat()
    .join(' ');
}
