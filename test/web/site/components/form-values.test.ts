import { expect, test } from 'vitest';
import {
  durationInputText,
  parseHostNames,
  patchOf,
  readDuration,
  recordOf,
  withoutThousandsCommas,
} from '../../../../src/web/site/components/form-values.ts';

test.each([
  ['7 days', '604800s'],
  ['1 Hour 30 mins', '5400s'],
  ['2w', '1209600s'],
  ['1.5 hours', '5400s'],
  ['PT90M', '5400s'],
  [durationInputText('PT26281H1S'), '94611601s'],
  [' ', undefined],
])('%j is read as %s', (typed, read) => {
  expect(readDuration('Length', typed)).toBe(read);
});

test.each(['1.5 months', '7', '1,5 hours', '-1 day'])('%j is refused, not guessed at', (typed) => {
  expect(() => readDuration('Length', typed)).toThrow('not a length of time');
});

test('a patch has only what was edited, whatever its names', () => {
  const before = Object.entries({ kept: '1', gone: '2' });
  const patch = patchOf(before, [before[0]!, ['__proto__', ' x '], ['', '']]);
  expect(JSON.stringify(patch)).toBe('{"gone":null,"__proto__":"x"}');
  expect(() => recordOf([...before, [' kept', '3']])).toThrow('twice');
});

test('commas between thousands are dropped, and a decimal comma is left to be refused', () => {
  const typed = ['10,000', '1,024 GiB', '1,5', '0,500', '1,0000'];
  const read = withoutThousandsCommas(typed.map((amount) => ['gpu', amount])).map(([, amount]) => amount);
  expect(read).toEqual(['10000', '1024 GiB', '1,5', '0,500', '1,0000']);
});

test('hosts are named singly or in ranges', () => {
  expect(parseHostNames(' login; gpu[01-02, 7]  n1,')).toEqual(['login', 'gpu01', 'gpu02', 'gpu7', 'n1']);
  expect(parseHostNames(' ')).toEqual([]);
  expect(() => parseHostNames('gpu[1-')).toThrow('unmatched bracket');
  expect(() => parseHostNames('gpu[1-999999999]')).toThrow('check the range');
});

test('a month is 30 days, and a year 365', () => {
  expect(['1 month', '2 Years'].map((typed) => readDuration('per', typed))).toEqual([
    `${30 * 86_400}s`,
    `${730 * 86_400}s`,
  ]);
});
