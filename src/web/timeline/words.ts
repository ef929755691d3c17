import type { Block, Forecast } from '../../client/index.ts';
import { sumBy } from '../../model/values/lists.ts';
import { amountIn, amountsText, amountText, inClassOrder } from '../format/amounts.ts';
import { sentence } from '../format/errors.ts';
import { limitText, shortageText } from '../format/refusal.ts';
import { valueText } from '../format/selector.ts';
import { durationText } from '../format/time.ts';
import { counted, listed } from '../format/words.ts';
import type { Zone } from '../format/zone.ts';
import { providersOf, titleOf } from '../holdings/holding.ts';
import type { Group } from './geometry/lines.ts';
import { lengthOf, type Period } from './geometry/period.ts';
import type { Piece } from './geometry/pieces.ts';

export function groupTitle({ value }: Group, label: string): string {
  return value === null ? `No ${label}` : `${label}: ${valueText(value)}`;
}

/** `Mon 1 Mar, 09:00 – 17:00 (8 hours)`. */
export function periodText(period: Period, zone: Zone): string {
  if (period.end === Infinity) return `From ${zone.dayAndTime(period.start)}, with no set end`;
  return `${zone.window(period.start, period.end)} (${durationText(lengthOf(period))})`;
}

/** The class that people think of first: `2 GPUs`. */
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

export function pieceTitle({ blocks, ownCount }: Piece): string {
  const [first] = blocks;
  if (blocks.length === 1) return blockTitle(first);
  return counted(blocks.length, first.kind) + (ownCount > 0 ? `, ${ownCount} yours` : '');
}

/** What is written on it. */
export function pieceLabel(piece: Piece): string {
  const [block, another] = piece.blocks;
  if (another) return pieceTitle(piece);
  const amount = piece.isSlice && headlineAmount(block);
  const state = block.degraded
    ? 'degraded'
    : ['held', 'reclaiming'].find((status) => status === block.status);
  return [pieceTitle(piece), amount, state].filter(Boolean).join(' · ');
}

/** All that its look and place tell the eye. */
export function pieceText(piece: Piece, provider: string, zone: Zone): string {
  const [block, another] = piece.blocks;
  const amounts = another ? '' : piece.isSlice ? amountsText(block.resources) : 'all';
  const holder = piece.look === 'mine' && !another ? ', yours' : '';
  return `${pieceTitle(piece)}${holder}: ${amounts && `${amounts} of `}${provider}, ${periodText(piece, zone)}`;
}

function obstacleText({ limit, reservations }: Forecast, zone: Zone): string {
  if (limit) return limitText(limit, zone);
  const short = reservations.find(({ possible, requested }) => possible < requested);
  if (!short) return 'The hosts cannot hold all of it.';
  const { selector: _, kind: __, ...obstacles } = short.rejectedBy;
  const count = sumBy(Object.values(obstacles), (each) => each);
  const first = short.rejected.find(({ filter }) => filter in obstacles);
  // More than were asked for are a choice of hosts, and then no one of them is the cause.
  if (!first || count > short.requested) return shortageText(short);
  const cause = sentence(
    first.provider + (first.reason.startsWith('it ') ? first.reason.slice(2) : `: ${first.reason}`),
    zone,
  );
  return count > 1 ? `${cause} ${counted(count - 1, 'more host is', 'more hosts are')} in the way.` : cause;
}

/** Whether a plan fits, and what else would follow. `drawnOn` are the providers that it is drawn on. */
export function verdictText(forecast: Forecast, drawnOn: readonly string[], zone: Zone): string {
  const { fits, reservations, moves, start, readyAt } = forecast;
  if (!fits) return `Does not fit. ${obstacleText(forecast, zone)}`;
  const providers = providersOf(reservations.flatMap(({ allocations }) => allocations));
  return [
    drawnOn.every((provider) => providers.includes(provider))
      ? 'Fits.'
      : `Fits, on ${listed(providers, 3)} instead.`,
    moves > 0 ? `${counted(moves, 'other lease')} would change hosts to make room.` : [],
    readyAt && readyAt > start ? `Jobs must leave first, so it is ready ${zone.dayAndTime(readyAt)}.` : [],
  ]
    .flat()
    .join(' ');
}
