import { DAY, formatDuration, HOUR, MINUTE } from '../../model/time/durations.ts';
import { counted } from '../../terminal/text.ts';
import type { Replay } from '../engine/replay.ts';
import type { Results } from '../engine/results.ts';
import type { Slot } from '../engine/usage.ts';
import { capacityText, percent } from './summary.ts';

const WIDTH = 960;
const HEIGHT = 400;
const PLOT = { left: 64, right: 924, top: 92, bottom: 356 };
const COLOURS = { leased: '#2f5fa8', lent: '#7fcbb8', idle: '#eceff3', ink: '#1c2430', faint: '#5d6877' };
const LEGEND_ENTRY_WIDTH = 130;

function rounded(pixels: number): number {
  return Math.round(pixels * 10) / 10;
}

function yOf(share: number): number {
  return rounded(PLOT.bottom - share * (PLOT.bottom - PLOT.top));
}

function area(
  slots: readonly Slot[],
  xOf: (time: number) => number,
  shareOf: (slot: Slot) => number,
  fill: string,
): string {
  const steps = slots.map((slot) => `V${yOf(shareOf(slot))}H${xOf(slot.end)}`).join('');
  return `<path fill="${fill}" d="M${PLOT.left} ${PLOT.bottom}${steps}V${PLOT.bottom}Z"/>`;
}

function shareAxis(): string[] {
  return [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
    `<path stroke="#fff" stroke-opacity=".45" d="M${PLOT.left} ${yOf(share)}H${PLOT.right}"/>`,
    `<text x="${PLOT.left - 10}" y="${yOf(share) + 4}" text-anchor="end">${share * 100}%</text>`,
  ]);
}

function legend({ leased, work, checkpoints, lost, idle }: Results['shares']): string[] {
  const entries = [
    ['Leased', leased, COLOURS.leased],
    ['Lent', work + checkpoints + lost, COLOURS.lent],
    ['Idle', idle, COLOURS.idle],
  ] as const;
  return entries.flatMap(([name, share, fill], index) => {
    const x = PLOT.right - (entries.length - index) * LEGEND_ENTRY_WIDTH + 44;
    return [
      `<rect x="${x}" y="55" width="12" height="12" rx="3" fill="${fill}" stroke="#0002"/>`,
      `<text x="${x + 18}" y="66" font-size="13" fill="${COLOURS.ink}">${name} ${percent(share)}</text>`,
    ];
  });
}

/**
 * Draws one class's leased, lent and idle capacity over time as an SVG document. It has no text from the traces.
 */
export function chartOf({ results, usage }: Replay, className: string, dated: boolean): string {
  const {
    capacity = 1,
    shares,
    utilisation,
  } = results.classes[className] ?? { ...results, capacity: undefined };
  const slots = usage.of(className).slots();
  const start = slots[0]?.start ?? 0;
  const end = slots.at(-1)?.end ?? start + 1;
  const xOf = (time: number): number =>
    rounded(PLOT.left + ((time - start) / (end - start)) * (PLOT.right - PLOT.left));
  const title = `Utilisation ${percent(utilisation)}, of which leases ${percent(shares.leased)}`;
  const subtitle = `${capacityText(className, capacity).replace(/[<>&]/g, '')}; net of lost work and checkpoints; ${counted(results.leasesLate, 'lease')} late`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" height="${HEIGHT}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="${COLOURS.faint}">`,
    `<title>Leased, lent and idle capacity over time. ${title}.</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="8" fill="#fff"/>`,
    `<text x="${PLOT.left}" y="42" font-size="20" font-weight="600" fill="${COLOURS.ink}">${title}</text>`,
    `<text x="${PLOT.left}" y="66" font-size="13">${subtitle}</text>`,
    ...legend(shares),
    `<path fill="${COLOURS.idle}" d="M${PLOT.left} ${PLOT.bottom}V${PLOT.top}H${PLOT.right}V${PLOT.bottom}Z"/>`,
    area(slots, xOf, ({ leased, lent }) => (leased + lent) / capacity, COLOURS.lent),
    area(slots, xOf, ({ leased }) => leased / capacity, COLOURS.leased),
    ...shareAxis(),
    ...marksBetween(start, end, dated).flatMap(({ time, label }) => [
      `<path stroke="${COLOURS.faint}" d="M${xOf(time)} ${PLOT.bottom}v5"/>`,
      `<text x="${xOf(time)}" y="${PLOT.bottom + 21}" text-anchor="middle">${label}</text>`,
    ]),
    '</svg>\n',
  ].join('\n');
}

const MOST_MARKS = 12;
const STEPS_SECONDS = [
  1,
  10,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  DAY,
  2 * DAY,
  5 * DAY,
  10 * DAY,
];

interface Mark {
  readonly time: number;
  readonly label: string;
}

function dateLabel(time: number, parts: Intl.DateTimeFormatOptions): string {
  return new Date(time * 1000).toLocaleString('en-US', { ...parts, hourCycle: 'h23', timeZone: 'UTC' });
}

function monthMarks(start: number, end: number): Mark[] {
  const first = new Date(start * 1000);
  const step = Math.ceil((end - start) / (31 * DAY * MOST_MARKS));
  return Array.from(
    { length: MOST_MARKS + 2 },
    (_, index) => Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + index * step) / 1000,
  )
    .filter((time) => time >= start && time <= end)
    .map((time) => ({ time, label: dateLabel(time, { month: 'short', year: 'numeric' }) }));
}

/**
 * Returns round times to label on the axis: dates in UTC if the traces are dated, and otherwise lengths from
 * the start.
 */
function marksBetween(start: number, end: number, dated: boolean): Mark[] {
  const least = (end - start) / MOST_MARKS;
  const round = STEPS_SECONDS.find((seconds) => seconds >= least);
  if (dated && round === undefined) return monthMarks(start, end);
  const step = round ?? Math.ceil(least / (10 * DAY)) * 10 * DAY;
  const first = dated ? Math.ceil(start / step) * step : start;
  return Array.from({ length: Math.floor((end - first) / step) + 1 }, (_, index) => {
    const time = first + index * step;
    if (!dated) return { time, label: time === start ? '0' : formatDuration(time - start) };
    return {
      time,
      label: dateLabel(
        time,
        time % DAY === 0
          ? { month: 'short', day: 'numeric' }
          : { timeStyle: step < MINUTE ? 'medium' : 'short' },
      ),
    };
  });
}
