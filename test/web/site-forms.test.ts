import { expect, test } from 'vitest';
import { patchOf, readDuration, recordOf, typedDuration } from '../../src/web/site/parts/forms.ts';

test.each([
  ['7 days', '604800s'],
  ['1 Hour 30 mins', '5400s'],
  ['2w', '1209600s'],
  ['1.5 hours', '5400s'],
  ['PT90M', '5400s'],
  [typedDuration('PT26281H1S'), '94611601s'],
  [' ', undefined],
])('%j is read as %s', (typed, read) => {
  expect(readDuration('Length', typed)).toBe(read);
});

test.each(['3 months', '7', '1,5 hours', '-1 day'])('%j is refused, not guessed at', (typed) => {
  expect(() => readDuration('Length', typed)).toThrow('not a length of time');
});

test('a patch has only what was edited, whatever its names', () => {
  const before = Object.entries({ kept: '1', gone: '2' });
  const patch = patchOf(before, [before[0]!, ['__proto__', ' x '], ['', '']]);
  expect(JSON.stringify(patch)).toBe('{"gone":null,"__proto__":"x"}');
  expect(() => recordOf([...before, [' kept', '3']])).toThrow('twice');
});
