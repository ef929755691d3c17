import { expect, test } from 'vitest';
import { LogReader } from '../../../src/drivers/kubernetes/log-reader.ts';

/** Two lines share a time, and one is earlier than the line before it, as stdout and stderr can be. */
const LINES = [
  ['01.5Z', 'a ✓\n'],
  ['02.000000001Z', '2026 b\n'],
  ['02.000000001Z', '\n'],
  ['01.9Z', 'c\n'],
  ['03+00:00', '10%\r20%'],
];
const logOf = (lines) => lines.map(([time, text]) => `2026-01-01T00:00:${time} ${text}`).join('');
const OUTPUT = LINES.map(([, text]) => text).join('');

/** Returns what a server has after these reads, each of which arrives in chunks of `size`. */
function received(reads: string[], size: number) {
  let [bytes, bookmark] = [Buffer.alloc(0), undefined];
  for (const log of reads) {
    const reader = new LogReader(bookmark, bytes.length);
    for (let from = 0; from < log.length; from += size) {
      const { offset = 0, text = '' } = reader.read(log.slice(from, from + size)) ?? {};
      expect(offset).toBeLessThanOrEqual(bytes.length);
      bytes = Buffer.concat([bytes, Buffer.from(text).subarray(bytes.length - offset)]);
    }
    bookmark = reader.bookmark;
  }
  return bytes.toString();
}

test('wherever a stream breaks, the next read completes the output exactly', () => {
  const log = logOf(LINES);
  for (const size of [1, 7, 1000])
    for (let cut = 0; cut <= log.length; cut++) expect(received([log.slice(0, cut), log], size)).toBe(OUTPUT);
});

test('after a rotation nothing is skipped, and a possible gap is noted once', () => {
  const reads = (...ranges) =>
    received(
      ranges.map((range) => logOf(LINES.slice(...range))),
      9,
    );
  expect(reads([0, 2], [1])).toBe(OUTPUT);
  expect(reads([0, 1], [1, 3], [1]).replace(/\n\[leasehold: .*\]\n/, '…')).toBe(OUTPUT.replace('\n', '\n…'));
});
