import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LoadTree } from '../../src/capacity/load-tree.ts';

/** The load of every second. The last one stands for all later time. */
class Seconds {
  readonly rows: number[][];

  constructor(span: number) {
    this.rows = Array.from({ length: span + 1 }, () => [0, 0]);
  }

  add({ start, end, amounts }, sign) {
    for (const row of this.rows.slice(start, end))
      for (const column of [0, 1]) row[column] += sign * amounts[column];
  }

  peak(start, end) {
    return [0, 1].map((column) =>
      this.rows.slice(start, end).reduce((most, row) => Math.max(most, row[column]), 0),
    );
  }

  first(start, end, limit, isOver) {
    const index = this.rows
      .slice(start, end)
      .findIndex((row) => (row[0] > limit[0] || row[1] > limit[1]) === isOver);
    return index < 0 ? Infinity : start + index;
  }

  firstFit(from, duration, limit) {
    let start = from;
    for (let time = from; time < this.rows.length && time < start + duration; time++) {
      if (this.first(time, time + 1, limit, true) === time) start = time + 1;
    }
    return start < this.rows.length ? start : Infinity;
  }

  steps() {
    return this.rows.flatMap((row, time) => (`${row}` === `${this.rows[time - 1]}` ? [] : `${time}:${row}`));
  }
}

function windowsIn(span) {
  const lengths = fc.oneof(
    { weight: 60, arbitrary: fc.integer({ min: 1, max: 12 }) },
    { weight: 2, arbitrary: fc.integer({ min: 1, max: span }) },
    { weight: 1, arbitrary: fc.constant(Infinity) },
  );
  return fc.noBias(fc.tuple(fc.nat(span - 1), lengths)).map(([start, length]) => ({
    start,
    end: length === Infinity ? length : Math.min(span, start + length),
  }));
}

function scripts(span, count) {
  const amounts = fc.tuple(fc.nat(9), fc.constantFrom(0, 1, 2 ** 36));
  const loads = fc
    .tuple(windowsIn(span), amounts, fc.nat())
    .map(([window, amounts, rank]) => ({ ...window, amounts, rank }));
  const queries = fc.record({
    window: windowsIn(span),
    near: fc.nat(span),
    slack: fc.integer({ min: -3, max: 9 }),
  });
  return fc.tuple(
    fc.array(loads, { minLength: count, maxLength: count }),
    fc.array(queries, { minLength: 12 }),
  );
}

function expectAlike(tree, model, queries) {
  const steps = [];
  tree.visit(0, Infinity, (time, row) => steps.push(`${time}:${row}`));
  expect(steps.join(' ')).toBe(model.steps().join(' '));
  for (const { window, near, slack } of queries) {
    const limit = [model.rows[near][0] + slack, near % 2 ? Infinity : model.rows[near][1]];
    for (const { start, end } of [window, { start: Math.min(near, window.start), end: window.end }]) {
      expect(tree.peak(start, end)).toEqual(model.peak(start, end));
      expect(tree.firstOver(start, end, limit)).toBe(model.first(start, end, limit, true));
      expect(tree.firstWithin(start, end, limit)).toBe(model.first(start, end, limit, false));
      expect(tree.firstFit(start, end - start, limit)).toBe(model.firstFit(start, end - start, limit));
    }
  }
}

describe('a load tree agrees with a count of every second as it fills and empties', () => {
  it.each([
    { shape: 'within one leaf', span: 30, count: 12, numRuns: 15 },
    { shape: 'over several leaves', span: 1500, count: 500, numRuns: 3 },
    { shape: 'over several branches', span: 12_000, count: 5000, numRuns: 1 },
  ])('$shape', ({ span, count, numRuns }) => {
    const property = fc.property(scripts(span, count), ([loads, queries]) => {
      const tree = new LoadTree(2);
      const model = new Seconds(span);
      const apply = (list, sign) => {
        for (const [index, load] of list.entries()) {
          tree.add(load.start, load.end, load.amounts, sign);
          model.add(load, sign);
          if (index % (count / 4) === 0) expectAlike(tree, model, queries);
        }
      };
      apply(loads, 1);
      apply(
        loads.toSorted((a, b) => a.rank - b.rank),
        -1,
      );
      expect(tree.isEmpty).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns, endOnFailure: count > 100 });
  });
});
