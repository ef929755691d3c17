import { clamp, fractionOf, type Period } from './period.ts';

export interface Level extends Period {
  readonly amount: number;
}

/** An SVG path, 1000 wide and 100 high, along levels that follow each other. Closed, it is the area under them. */
export function stairsPath(
  levels: readonly Level[],
  view: Period,
  capacity: number,
  isClosed: boolean,
): string {
  const x = (time: number): number => Math.round(clamp(fractionOf(view, time), 0, 1) * 10_000) / 10;
  const y = (amount: number): number => Math.round((1 - amount / capacity) * 1000) / 10;
  const [first] = levels;
  if (!first) return '';
  const stairs = levels.map(({ end, amount }) => `V${y(amount)}H${x(end)}`).join('');
  return isClosed ? `M${x(first.start)} 100${stairs}V100z` : `M${x(first.start)} ${y(first.amount)}${stairs}`;
}
