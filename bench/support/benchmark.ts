/** One comparison, with both sides measured in the same run. */
export interface Figure {
  readonly work: string;
  readonly unit: string;
  /** One value a round. */
  readonly ours: readonly number[];
  readonly baseline: readonly number[];
  /** The least that `ours / baseline` should be. */
  readonly target?: number | undefined;
}

/** Takes something to undo when the benchmark is over, however it ends. */
export type Defer = (undo: () => unknown) => void;

export type Benchmark = (defer: Defer) => Promise<Figure[]>;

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

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

export function report({ work, unit, ours, baseline, target }: Figure): string {
  const ratios = ours.map((value, round) => value / baseline[round]!);
  const ratio = median(ratios);
  const shown = (values: readonly number[]) => Math.round(median(values)).toLocaleString('en-US');
  const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)} over ${ratios.length} rounds`;
  const verdict = target === undefined ? '' : `; target ${target} ${ratio >= target ? 'met' : 'MISSED'}`;
  return `${work}: ${shown(ours)} ${unit} against ${shown(baseline)}; ratio ${ratio.toFixed(2)} (${spread})${verdict}`;
}
