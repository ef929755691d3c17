import { expect, test } from 'vitest';
import { expandHostRanges } from '../../src/importers/host-ranges.ts';

test.each([
  ['login', ['login']],
  ['gpu[08-10]', ['gpu08', 'gpu09', 'gpu10']],
  ['n[9-10,007].lab', ['n9.lab', 'n10.lab', 'n007.lab']],
  ['r[1-2]n[1,3]', ['r1n1', 'r1n3', 'r2n1', 'r2n3']],
  ['login, n[1,2]', ['login', 'n1', 'n2']],
])('%s expands', (list, names) => {
  expect(expandHostRanges(list, 10)).toEqual(names);
});

test.each([
  ['n[4-1]', /runs backwards/],
  ['n[1-4', /unmatched bracket/],
  ['n[a-c]', /not a range/],
  ['n[]', /not a range/],
  ['r[1-4]n[1-3]', /makes 12 names, and the most is 10/],
])('%s is refused', (list, message) => {
  expect(() => expandHostRanges(list, 10)).toThrow(message);
});
