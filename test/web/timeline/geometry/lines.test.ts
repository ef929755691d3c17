import { expect, test } from 'vitest';
import { Lines } from '../../../../src/web/timeline/geometry/lines.ts';

test('a folded group takes one line, and the rows after it keep their offsets', () => {
  const groups = [2, 5000, 1].map((providers, index) => ({ value: `r${index}`, providers }));
  const lines = new Lines(groups, true, ({ value }) => value !== 'r1');
  const drawn = lines.between(-3, 99).map((line) => ('section' in line ? line.section.value : line.offset));
  expect(drawn).toEqual(['r0', 0, 1, 'r1', 'r2', 5002]);
  expect([1, 2, 5002].map((offset) => lines.lineOf(offset))).toEqual([2, undefined, 5]);
  expect(new Lines(groups, false, () => false).at(5002)).toEqual({ index: 5002, offset: 5002 });
});
