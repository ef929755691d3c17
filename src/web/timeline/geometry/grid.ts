import type { Zone } from '../../format/zone.ts';
import { cellAt } from './boundaries.ts';

/** Where the edge of a plan may land. */
export interface Grid {
  readonly zone: Zone;
  readonly stepSeconds: number;
  /** The edges of the blocks nearby, so that a plan can meet one exactly. */
  readonly edges: readonly number[];
}

/** The nearest place to land. */
export function snapped({ zone, stepSeconds, edges }: Grid, time: number): number {
  const { start, end } = cellAt(zone, Math.floor(time), stepSeconds);
  const nearest = (times: readonly number[]): number =>
    times.reduce((best, each) => (Math.abs(each - time) < Math.abs(best - time) ? each : best), Infinity);
  const edge = nearest(edges);
  return Math.abs(edge - time) <= stepSeconds / 2 ? edge : nearest([start, end]);
}

/** The next place to land, later (1) or earlier (-1). */
export function stepped({ zone, stepSeconds, edges }: Grid, time: number, direction: 1 | -1): number {
  if (direction > 0)
    return Math.min(cellAt(zone, time, stepSeconds).end, ...edges.filter((edge) => edge > time));
  return Math.max(cellAt(zone, time - 1, stepSeconds).start, ...edges.filter((edge) => edge < time));
}
