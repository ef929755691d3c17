/** One comparison, with both sides measured in the same run. */
export interface Figure {
  readonly work: string;
  readonly unit: string;
  /** One value a round. */
  readonly ours: readonly number[];
  readonly baseline: readonly number[];
  /** The least that `ours / baseline` should be. */
  readonly target?: number | undefined;
  /** For a cost, the most that it should be. */
  readonly limit?: number | undefined;
}

/** Takes something to undo when the benchmark is over, however it ends. */
export type Defer = (undo: () => unknown) => void;

/** A figure with no baseline is given as a line of text. */
export type Benchmark = (defer: Defer) => Promise<(Figure | string)[]>;

/** Measures two things in turn, after a round that warms them up, so that a busy spell slows both. */
export async function interleave(
  rounds: number,
  measureOurs: () => Promise<number>,
  measureBaseline: () => Promise<number>,
): Promise<Pick<Figure, 'ours' | 'baseline'>> {
  const ours = [];
  const baseline = [];
  for (let round = 0; round <= rounds; round++) {
    ours.push(await measureOurs());
    baseline.push(await measureBaseline());
  }
  return { ours: ours.slice(1), baseline: baseline.slice(1) };
}

/** The milliseconds that one call takes, over so many. */
export async function timed(work: () => unknown, calls = 1): Promise<number> {
  const start = performance.now();
  for (let call = 0; call < calls; call++) await work();
  return (performance.now() - start) / calls;
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

export function report(figure: Figure | string): string {
  if (typeof figure === 'string') return figure;
  const { work, unit, ours, baseline, target, limit } = figure;
  const ratios = ours.map((value, round) => value / baseline[round]!);
  const ratio = median(ratios);
  const shown = (values: readonly number[]) =>
    median(values).toLocaleString('en-US', { maximumSignificantDigits: median(values) < 1000 ? 3 : 4 });
  const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)} over ${ratios.length} rounds`;
  const isMet = ratio >= (target ?? 0) && ratio <= (limit ?? Infinity);
  const goal = target === undefined ? limit && `at most ${limit}` : `at least ${target}`;
  const verdict = goal ? `; ${goal}: ${isMet ? 'met' : 'MISSED'}` : '';
  return `${work}: ${shown(ours)} ${unit} against ${shown(baseline)}; ratio ${ratio.toFixed(2)} (${spread})${verdict}`;
}
