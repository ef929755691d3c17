import type { Block, CalendarRow } from '../../../client/index.ts';
import { sortedBy, sumBy } from '../../../model/values/lists.ts';
import { type Amounts, amountIn } from '../../format/amounts.ts';
import { secondsOf } from '../../format/time.ts';
import { overlap, type Period } from './period.ts';

/** More would be too thin to read or to hit. Jobs take one of them. */
const LANES = 3;

/** Whose a lease is: the reader's, someone else's in a project of theirs, or anyone else's. */
export type Whose = (lease: Block) => 'mine' | 'project' | 'other';

type Look = ReturnType<Whose> | 'lent' | 'maintenance';

/** Nearest first. */
const HOLDERS: readonly Look[] = ['mine', 'project', 'other'];

/** What is drawn for one block, or for several that have no room to be drawn apart. */
export interface Piece extends Period {
  /** Unique in its row. */
  readonly key: string;
  readonly look: Look;
  readonly blocks: readonly [Block, ...Block[]];
  /** How many of them are the reader's own leases. */
  readonly ownCount: number;
  readonly isSlice: boolean;
  /** Fractions of the row's height. */
  readonly top: number;
  readonly height: number;
}

export interface Row extends Omit<CalendarRow, 'blocks'> {
  /** In order of start. */
  readonly pieces: readonly Piece[];
}

function byStart<T extends Period>(periods: readonly T[]): T[] {
  return periods.toSorted((a, b) => a.start - b.start);
}

function spanOf(periods: readonly Period[]): Period {
  return periods.reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }));
}

/** Those that overlap, directly or through others. */
function clustersOf(pieces: readonly Piece[]): Piece[][] {
  const clusters: Piece[][] = [];
  let end = -Infinity;
  for (const piece of byStart(pieces)) {
    if (piece.start >= end) clusters.push([]);
    clusters.at(-1)?.push(piece);
    end = Math.max(end, piece.end);
  }
  return clusters;
}

function merged(pieces: readonly Piece[]): Piece[] {
  return clustersOf(pieces).map((cluster) => {
    const first = cluster[0] as Piece;
    if (cluster.length === 1) return first;
    const blocks = cluster.flatMap((piece) => piece.blocks) as [Block, ...Block[]];
    const ownCount = sumBy(cluster, (piece) => piece.ownCount);
    const look = HOLDERS.findLast((holder) => cluster.some((piece) => piece.look === holder)) ?? first.look;
    return { ...first, ...spanOf(cluster), key: `${first.key}+`, look, blocks, ownCount };
  });
}

/**
 * Stacks leases that overlap, one's own on top. What needs more lanes than there are shares the last.
 * A slice never fills the row, so that the room beside it shows.
 *
 *     [ whole host ]  [ slice    ] [ slice ]
 *     [            ]      [ slice      ]
 *     ···· jobs ····      [ 4 leases      ]
 */
function stacked(cluster: readonly Piece[], jobs: readonly Piece[]): Piece[] {
  const span = spanOf(cluster);
  const most = LANES - Number(jobs.some((job) => overlap(job, span)));
  const lanes = Array.from({ length: most }, (): Piece[] => []);
  for (const piece of sortedBy(cluster, ({ look }) => [HOLDERS.indexOf(look)])) {
    const lane = lanes.find(
      (taken, index) => index === most - 1 || !taken.some((each) => overlap(each, piece)),
    );
    lane?.push(piece);
  }
  const used = lanes.filter((lane) => lane.length > 0).map(merged);
  const height = most / LANES / Math.max(used.length, cluster.some(({ isSlice }) => isSlice) ? 2 : 1);
  return used.flatMap((lane, index) => lane.map((piece) => ({ ...piece, top: index * height, height })));
}

function pieceOf(block: Block, size: Amounts, whose: Whose, keys: Set<string>): Piece {
  const [start, end] = [secondsOf(block.start), block.end === null ? Infinity : secondsOf(block.end)];
  let key = block.id ?? `${block.kind}-${start}`;
  if (keys.has(key)) key += `-${keys.size}`;
  keys.add(key);
  const look = block.kind === 'lease' ? whose(block) : block.kind === 'job' ? 'lent' : 'maintenance';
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

export function rowOf({ blocks, ...provider }: CalendarRow, whose: Whose): Row {
  const keys = new Set<string>();
  const all = blocks.map((block) => pieceOf(block, provider.resources, whose, keys));
  const only = (...looks: Look[]): Piece[] => all.filter(({ look }) => looks.includes(look));
  const jobs = merged(only('lent')).map((job) => ({ ...job, top: 1 - 1 / LANES, height: 1 / LANES }));
  const leases = clustersOf(only(...HOLDERS)).flatMap((cluster) => stacked(cluster, jobs));
  return { pieces: byStart([...only('maintenance'), ...leases, ...jobs]), ...provider };
}

/** What no lease takes of a row at any time in a period. Classes of which nothing is left are left out. */
export function freeThroughout({ resources, pieces }: Row, period: Period): Amounts {
  const changes = pieces
    .flatMap(({ blocks }) => blocks)
    .flatMap(({ kind, start, end, resources: taken }) => {
      const held = { start: secondsOf(start), end: end === null ? Infinity : secondsOf(end) };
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
