import { expect, test } from 'vitest';
import { HOUR } from '../../../../src/web/format/time.ts';
import { Zone } from '../../../../src/web/format/zone.ts';
import { dragDraft, nudgeDraft } from '../../../../src/web/timeline/geometry/draft.ts';

const NOW = 2.5 * HOUR;

const was = { start: 10 * HOUR, end: 14 * HOUR };

const edit = { kind: 'edit', id: 'a', name: 'a', line: 3, hasStarted: false, was, ...was } as const;

const grid = { zone: new Zone('UTC', () => NOW), stepSeconds: HOUR, edges: [20.25 * HOUR] };

const hoursOf = ({ start, end }: typeof was) => [start / HOUR, end / HOUR];

test.each([
  ['a move snaps, and keeps the length', 'body', 12, 13.7, [12, 16]],
  ['a move stops at now', 'body', 12, 0, [2.5, 6.5]],
  ['an end meets the next block exactly', 'end', 14, 19.9, [10, 20.25]],
  ['an end stays after the start', 'end', 14, 1, [10, 11]],
  ['a start stays before the end', 'start', 10, 30, [13, 14]],
  ['a booking grows either way', 'new', 8.2, 4.6, [5, 8]],
  ['a booking is at least one step', 'new', 8.2, 8.3, [8, 9]],
  ['a booking that reaches into the past begins now', 'new', 5, 0, [2.5, 5]],
] as const)('%s', (_, part, from, to, hours) => {
  const draft = dragDraft({ draft: edit, part, time: from * HOUR }, { time: to * HOUR, line: 3 }, grid, NOW);
  expect(hoursOf(draft)).toEqual(hours);
});

test('a started lease changes only its end, and not to the past', () => {
  const started = { ...edit, start: 0, hasStarted: true };
  expect(nudgeDraft(started, 'body', 1, grid, NOW)).toBe(started);
  expect(hoursOf(nudgeDraft(started, 'end', 1, grid, NOW))).toEqual([0, 15]);
  expect(hoursOf(nudgeDraft({ ...started, end: 3 * HOUR }, 'end', -1, grid, NOW))).toEqual([0, 3]);
});
