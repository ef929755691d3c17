// Lays out a provider's blocks (its leases, jobs and maintenance) as bars in its row.
import type { Block, CalendarRow } from '../../../client/index.ts';
import { sortedBy, sumBy } from '../../../model/values/lists.ts';
import { type Amounts, amountIn } from '../../format/amounts.ts';
import { type Period, secondsOf } from '../../format/time.ts';
import { overlap } from './viewport.ts';

/** More sub-rows would be too thin to read or to click. Jobs take one of them. */
const MAX_SUB_ROWS = 3;

/** Tells whether a lease is the user's own, belongs to one of their projects, or is someone else's. */
export type OwnershipOf = (lease: Block) => 'mine' | 'project' | 'other';

type BarStyle = ReturnType<OwnershipOf> | 'lent' | 'maintenance';

/** The styles of leases, from the user's own to a stranger's. */
const HOLDERS: readonly BarStyle[] = ['mine', 'project', 'other'];

/** A bar shows one block, or several blocks that do not fit apart. */
export interface Bar extends Period {
  /** A key that is unique in the row. */
  readonly key: string;
  readonly look: BarStyle;
  readonly blocks: readonly [Block, ...Block[]];
  /** The number of blocks that are the user's own leases. */
  readonly ownCount: number;
  readonly isSlice: boolean;
  /** `top` and `height` are fractions of the row's height. */
  readonly top: number;
  readonly height: number;
}

export interface Row extends Omit<CalendarRow, 'blocks'> {
  /** The bars, in order of start. */
  readonly bars: readonly Bar[];
}

export function blockPeriod({ start, end }: Block): Period {
  return { start: secondsOf(start), end: end === null ? Infinity : secondsOf(end) };
}

function byStart<T extends Period>(periods: readonly T[]): T[] {
  return periods.toSorted((a, b) => a.start - b.start);
}

function spanOf(periods: readonly Period[]): Period {
  return periods.reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }));
}

/** Groups the bars that overlap, directly or through other bars. */
function clustersOf(bars: readonly Bar[]): Bar[][] {
  const clusters: Bar[][] = [];
  let end = -Infinity;
  for (const bar of byStart(bars)) {
    if (bar.start >= end) clusters.push([]);
    clusters.at(-1)?.push(bar);
    end = Math.max(end, bar.end);
  }
  return clusters;
}

function mergeOverlapping(bars: readonly Bar[]): Bar[] {
  return clustersOf(bars).map((cluster) => {
    const first = cluster[0] as Bar;
    if (cluster.length === 1) return first;
    const blocks = cluster.flatMap((bar) => bar.blocks) as [Block, ...Block[]];
    const ownCount = sumBy(cluster, (bar) => bar.ownCount);
    const look = HOLDERS.findLast((holder) => cluster.some((bar) => bar.look === holder)) ?? first.look;
    return { ...first, ...spanOf(cluster), key: `${first.key}+`, look, blocks, ownCount };
  });
}

/**
 * Stacks leases that overlap, with the user's own on top. Leases that do not fit are merged in the last
 * sub-row. A slice never fills the row, which shows that capacity is free beside it.
 *
 *     [ whole host ]  [ slice    ] [ slice ]
 *     [            ]      [ slice      ]
 *     ···· jobs ····      [ 4 leases      ]
 */
function stackBars(cluster: readonly Bar[], jobs: readonly Bar[]): Bar[] {
  const span = spanOf(cluster);
  const most = MAX_SUB_ROWS - Number(jobs.some((job) => overlap(job, span)));
  const subRows = Array.from({ length: most }, (): Bar[] => []);
  for (const bar of sortedBy(cluster, ({ look }) => [HOLDERS.indexOf(look)])) {
    const subRow = subRows.find(
      (taken, index) => index === most - 1 || !taken.some((each) => overlap(each, bar)),
    );
    subRow?.push(bar);
  }
  const used = subRows.filter((subRow) => subRow.length > 0).map(mergeOverlapping);
  const height = most / MAX_SUB_ROWS / Math.max(used.length, cluster.some(({ isSlice }) => isSlice) ? 2 : 1);
  return used.flatMap((subRow, index) => subRow.map((bar) => ({ ...bar, top: index * height, height })));
}

function barOf(block: Block, size: Amounts, ownershipOf: OwnershipOf, keys: Set<string>): Bar {
  const { start, end } = blockPeriod(block);
  let key = block.id ?? `${block.kind}-${start}`;
  if (keys.has(key)) key += `-${keys.size}`;
  keys.add(key);
  const look = block.kind === 'lease' ? ownershipOf(block) : block.kind === 'job' ? 'lent' : 'maintenance';
  const isSlice = Object.entries(size).some(([name, amount]) => amountIn(block.resources, name) < amount);
  return {
    key,
    start,
    end,
    look,
    blocks: [block],
    ownCount: Number(look === 'mine'),
    isSlice,
    top: 0,
    height: 1,
  };
}

export function rowOf({ blocks, ...provider }: CalendarRow, ownershipOf: OwnershipOf): Row {
  const keys = new Set<string>();
  const all = blocks.map((block) => barOf(block, provider.resources, ownershipOf, keys));
  const only = (...looks: BarStyle[]): Bar[] => all.filter(({ look }) => looks.includes(look));
  const jobs = mergeOverlapping(only('lent')).map((job) => ({
    ...job,
    top: 1 - 1 / MAX_SUB_ROWS,
    height: 1 / MAX_SUB_ROWS,
  }));
  const leases = clustersOf(only(...HOLDERS)).flatMap((cluster) => stackBars(cluster, jobs));
  return { bars: byStart([...only('maintenance'), ...leases, ...jobs]), ...provider };
}

/** Returns the amounts that no lease or maintenance takes during a period, leaving out those of 0. */
export function freeThroughout({ resources, bars }: Row, period: Period): Amounts {
  const changes = bars
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) => {
      const { kind, resources: taken } = block;
      const held = blockPeriod(block);
      if (kind === 'job' || !overlap(held, period)) return [];
      return [
        { time: held.start, sign: 1, taken },
        { time: held.end, sign: -1, taken },
      ];
    });
  const inOrder = sortedBy(changes, ({ time, sign }) => [time, sign]);
  const left = Object.entries(resources).map(([name, size]): [string, number] => {
    let [load, peak] = [0, 0];
    for (const { sign, taken } of inOrder) {
      load += sign * amountIn(taken, name);
      peak = Math.max(peak, load);
    }
    return [name, Number((size - peak).toFixed(3))];
  });
  return Object.fromEntries(left.filter(([, amount]) => amount > 0));
}
