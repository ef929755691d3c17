const SEED = Number(process.env.FUZZ_SEED ?? 1);
const TIMES = Number(process.env.FUZZ_RUNS ?? 1);

/** fast-check's parameters for so many inputs, or `FUZZ_RUNS` times as many. */
export function runs(count: number) {
  return { seed: SEED, numRuns: count * TIMES };
}

/** A long pass takes as long as it takes. */
export const PATIENCE = TIMES > 1 ? { timeout: 0 } : {};
