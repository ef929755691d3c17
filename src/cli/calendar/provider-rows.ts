import type { Block, CalendarRow, Provider } from '../../client/index.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { groupBy } from '../../model/values/lists.ts';
import { secondsOf } from '../../terminal/clock.ts';
import { padded, shortened, widthOf } from '../../terminal/text.ts';
import { silentDrivers } from '../display/provider.ts';
import { amountIn } from '../display/values.ts';
import { Axis, type Step } from './axis.ts';
import { rangeText, type View } from './overview.ts';

/** The marks of a provider's timeline. Where several apply to one column, the last in this list is drawn. */
const MARKS = ['·', 'x', '░', '▄', '█', 'M'];
const [FREE, CLOSED, LENT, PARTLY_LEASED, LEASED, MAINTAINED] = [0, 1, 2, 3, 4, 5];
const LEGEND = '█ leased  ▄ partly leased  ░ lent to a job  · free  x not up  M maintenance';
/** With more providers than this, those whose rows look the same share one. */
const MOST_SINGLE_ROWS = 40;
const NARROWEST = 16;
/** Floating-point sums of thousandths can be slightly off, so an amount below this counts as zero. */
const ROUNDING = 1e-6;

function rangeOf({ start, end }: Block): Omit<Step, 'value'> {
  return { start: secondsOf(start), end: end === null ? Infinity : secondsOf(end) };
}

/** Returns the periods in which leases take all that the provider has of `classes`. */
function fullPeriods(leases: readonly Block[], { resources }: Provider, classes: readonly string[]): Step[] {
  const edges = leases
    .flatMap((block) => [
      { time: rangeOf(block).start, sign: 1, block },
      { time: rangeOf(block).end, sign: -1, block },
    ])
    .sort((a, b) => a.time - b.time || a.sign - b.sign);
  let [open, left] = [0, classes.map((name) => amountIn(resources, name))];
  return edges.flatMap(({ time, sign, block }, index) => {
    open += sign;
    left = left.map((amount, at) => amount - sign * amountIn(block.resources, classes[at] ?? ''));
    const end = edges[index + 1]?.time ?? time;
    const isFull = open > 0 && end > time && left.every((amount) => amount < ROUNDING);
    return isFull ? [{ start: time, end, value: LEASED }] : [];
  });
}

function marksOf({ blocks }: CalendarRow, provider: Provider, className: string, axis: Axis): string {
  const isWhole = className === 'hosts';
  const relevant = blocks.filter(({ resources }) => isWhole || amountIn(resources, className) > 0);
  const leases = relevant.filter(({ kind }) => kind === 'lease');
  const full = fullPeriods(leases, provider, isWhole ? Object.keys(provider.resources) : [className]);
  const closures = blocks
    .filter(({ kind }) => kind === 'maintenance')
    .map((block) => ({ ...rangeOf(block), value: MAINTAINED }));
  // A job has no end of its own, but is gone once a lease or maintenance takes everything.
  const lent = ({ start, end }: Omit<Step, 'value'>): Step => {
    const reclaimed = [...full, ...closures].reduce(
      (first, stretch) => (stretch.end > start ? Math.min(first, stretch.start) : first),
      Infinity,
    );
    return { start, end: Math.min(end, reclaimed), value: LENT };
  };
  const steps = [
    ...relevant.filter(({ kind }) => kind === 'job').map((job) => lent(rangeOf(job))),
    ...leases.map((lease) => ({ ...rangeOf(lease), value: PARTLY_LEASED })),
    ...full,
    ...closures,
  ];
  const marks = axis.sample(steps, provider.status === 'up' ? FREE : CLOSED, Math.max);
  return marks.map((mark) => MARKS[mark]).join('');
}

/**
 * Draws a timeline for each provider. On a large site, providers whose timelines look the same share one
 * line.
 */
export function providerRows(
  rows: readonly CalendarRow[],
  providers: readonly Provider[],
  view: View,
): string[] {
  const isGrouped = !view.isFull && rows.length > MOST_SINGLE_ROWS;
  const more = (count: number): string =>
    isGrouped && count > 0 ? ` +${count.toLocaleString('en-US')}` : '';
  const widest = rows.reduce((most, { name }) => Math.max(most, widthOf(name)), 0);
  const nameWidth = Math.min(widest, Math.floor(view.width / 3));
  const margin = nameWidth + more(rows.length).length + 1;
  const axis = new Axis(view.range, Math.max(NARROWEST, view.width - margin), view.clock);
  const byName = new Map(providers.map((provider) => [provider.name, provider]));
  const drawn = rows.flatMap((row) => {
    const provider = byName.get(row.name);
    return provider ? [{ name: row.name, marks: marksOf(row, provider, view.className, axis) }] : [];
  });
  const lines = [...groupBy(drawn, ({ name, marks }) => (isGrouped ? marks : name)).values()].map(
    ([first, ...alike]) =>
      padded(shortened(first?.name ?? '', nameWidth) + more(alike.length), margin) + first?.marks,
  );
  const { line, labels } = axis.ruler('┴');
  return [
    rangeText(view),
    '',
    ...[labels, line].map((text) => ' '.repeat(margin) + text),
    ...lines,
    '',
    LEGEND,
    `A column is ${formatDuration(axis.columnSeconds)}.${isGrouped ? ' +N counts providers that look the same; --all lists them.' : ''}`,
    ...silentDrivers(providers),
  ];
}
