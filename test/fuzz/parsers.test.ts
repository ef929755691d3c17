import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inputsFor, runsFor } from './inputs.ts';
import { PATIENCE, runs } from './runs.ts';
import { faultOf } from './target.ts';
import { TARGETS } from './targets/index.ts';

/** Enough to overflow a stack. The benchmark goes on to each parser's bound. */
const RUN_CHARACTERS = 20_000;

describe.each(TARGETS)('the parser of $name', PATIENCE, (target) => {
  function check(text: string) {
    expect(faultOf(() => target.parse(text), text)).toBeUndefined();
  }

  test('accepts its samples', () => {
    for (const sample of target.samples) expect(() => target.parse(sample), sample).not.toThrow();
  });

  test('gives a value or a clear error for any text', () => {
    fc.assert(fc.property(inputsFor(target), check), runs(100));
  });

  test('does so for a long run of one word', () => {
    const size = Math.min(RUN_CHARACTERS, target.mostCharacters);
    fc.assert(
      fc.property(runsFor(target), ({ make }) => check(make(size))),
      runs(5),
    );
  });
});
