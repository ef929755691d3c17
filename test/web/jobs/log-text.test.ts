import { expect, test } from 'vitest';
import { logText, newestPieces } from '../../../src/web/jobs/log-text.ts';

const piece = (text: string, run = 1, copy = 0) => ({ text, run, copy, provider: `h${run}`, time: '' });

test.each([
  ['joins a line that came in pieces', [piece('ep'), piece('och\n')], 'epoch\n'],
  ['drops colours, even split ones', [piece('\x1b[3'), piece('1mred\x1b[0m\x07')], 'red'],
  ['keeps the last state of a redrawn line', [piece('1%\r50%\r100%\r\ndone')], '100%\ndone'],
  ['leaves out other copies', [piece('a'), piece('x', 1, 1), piece('b')], 'ab'],
  [
    'marks a new run, after what came late of the last',
    [piece('b', 2), piece('a')],
    'a\n── Run 2, on h2 ──\nb',
  ],
])('a log %s', (_, pieces, text) => expect(logText(pieces, 0)).toBe(text));

test('only the newest pieces are kept', () => {
  const pieces = [piece('aa'), piece('bb'), piece('cc')];
  expect([newestPieces(pieces, 3), newestPieces(pieces, 99)]).toEqual([pieces.slice(1), pieces]);
});
