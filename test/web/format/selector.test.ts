import { expect, test } from 'vitest';
import { parseSelector, writeSelector } from '../../../src/model/values/selectors.ts';
import { requirementText, tryParseSelector } from '../../../src/web/format/selector.ts';

test.each(['Xeon Gold', 'a,b', '"q" \\', '(x)', '', ' ', '<b>', 'in', 'é'])(
  '%j survives a selector',
  (value) => {
    const selector = [
      { key: 'model', operator: 'in', values: [value] },
      { key: 'rack', operator: 'notin', values: ['r1', value] },
    ] as const;
    expect(parseSelector(writeSelector(selector))).toEqual(selector);
  },
);

test.each([
  ['model in (A100,H100)', 'model: A100 or H100'],
  ['rack in (a,b,c,d)', 'rack: a, b and 2 more'],
  ['rack!=r1', 'rack: not r1'],
  ['memory>=256Gi', 'memory at least 256 GiB'],
  ['vram<0.5', 'vram under 0.5'],
  ['!gpu', 'no gpu'],
  ['ib', 'has ib'],
])('%s is written back, and said in words', (text, words) => {
  const selector = tryParseSelector(text)!;
  expect(parseSelector(writeSelector(selector))).toEqual(selector);
  expect(selector.map(requirementText)).toEqual([words]);
});

test('text that is no selector gives none', () => {
  expect(tryParseSelector('a in (')).toBeUndefined();
});

test('a size in a selector is read out with its unit', () => {
  expect(tryParseSelector('memory=34359738368,cpu=8')!.map(requirementText)).toEqual([
    'memory: 32 GiB',
    'cpu: 8',
  ]);
});
