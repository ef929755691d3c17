import { createContext, Script } from 'node:vm';
import fc from 'fast-check';
import { inputsFor, runsFor, type Shape } from '../test/fuzz/inputs.ts';
import { faultOf, type Target } from '../test/fuzz/target.ts';
import { TARGETS } from '../test/fuzz/targets/index.ts';
import type { Benchmark } from './support/benchmark.ts';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
/** Only the parsers whose names match. */
const ONLY = new RegExp(process.env.FUZZ_ONLY ?? '');
const SHORT_INPUTS = 300;
const RUNS = 400;
/** Every run is tried at the first size, and so many of the slowest go on to each next. A line has at most 64 KiB. */
const STAGES = [
  { characters: 4000, kept: 40 },
  { characters: 60_000, kept: 8 },
  { characters: 1_000_000, kept: 2 },
  { characters: Infinity, kept: 0 },
];
const GIVE_UP_MILLISECONDS = 60_000;

interface Trial {
  readonly shape: Shape;
  readonly characters: number;
  /** Of processor time, so that other work on the machine does not count. */
  readonly milliseconds: number;
  readonly fault: string | undefined;
}

/** Only a script's timeout can stop a regular expression. */
const guard = createContext({ work() {} });
const WORK = new Script('work()');

function attempt({ parse }: Target, shape: Shape, size: number): Trial {
  const text = shape.make(size);
  let milliseconds = 0;
  const fault = faultOf(() => {
    let value: unknown;
    const start = process.cpuUsage();
    guard.work = () => {
      value = parse(text);
    };
    try {
      WORK.runInContext(guard, { timeout: GIVE_UP_MILLISECONDS });
      return value;
    } finally {
      const { user, system } = process.cpuUsage(start);
      milliseconds = (user + system) / 1000;
    }
  }, text);
  return { shape, characters: text.length, milliseconds, fault };
}

function slowestFirst(trials: readonly Trial[]): Trial[] {
  return trials.toSorted((a, b) => b.milliseconds - a.milliseconds);
}

function hunt(target: Target): Trial[] {
  const trials = fc
    .sample(inputsFor(target), { seed: SEED, numRuns: SHORT_INPUTS })
    .map((text) => attempt(target, { title: JSON.stringify(text.slice(0, 80)), make: () => text }, 0));
  let shapes = fc.sample(runsFor(target), { seed: SEED, numRuns: RUNS });
  for (const { characters, kept } of STAGES) {
    const stage = shapes.map((shape) => attempt(target, shape, Math.min(characters, target.mostCharacters)));
    trials.push(...stage);
    shapes = slowestFirst(stage)
      .slice(0, characters < target.mostCharacters ? kept : 0)
      .map(({ shape }) => shape);
  }
  // A little under the bound, so that a file is not refused for its size alone.
  for (const [title, make] of Object.entries(target.extremes ?? {}))
    trials.push(attempt(target, { title, make }, Math.floor(target.mostCharacters * 0.99)));
  return trials;
}

function describe({ shape, characters, milliseconds }: Trial): string {
  return `${milliseconds.toFixed(1)} ms for ${characters.toLocaleString('en-US')} characters: ${shape.title}`;
}

/** The slowest input that is found for each parser, and any that is not answered with a value or a clear error. */
export const parsers: Benchmark = async () =>
  TARGETS.filter(({ name }) => ONLY.test(name)).flatMap((target) => {
    const trials = slowestFirst(hunt(target));
    const faults = trials.filter(({ fault }) => fault).slice(0, 3);
    return [
      `${target.name}: ${describe(trials[0]!)}`,
      ...faults.map((trial) => `  FAULT: ${trial.fault}, in ${describe(trial)}`),
    ];
  });
