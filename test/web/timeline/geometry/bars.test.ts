import { expect, test } from 'vitest';
import { HOUR, instantOf } from '../../../../src/web/format/time.ts';
import { freeThroughout, rowOf } from '../../../../src/web/timeline/geometry/bars.ts';

const block = (start: number, end: number | null, gpu: number, rest = {}) => ({
  kind: 'lease' as const,
  start: instantOf(start * HOUR),
  end: end === null ? null : instantOf(end * HOUR),
  resources: { gpu },
  ...rest,
});

const host = (...blocks: ReturnType<typeof block>[]) =>
  rowOf({ name: 'h', kind: 'host', status: 'up', resources: { gpu: 8 }, blocks }, ({ id, project }) =>
    id ? 'mine' : project ? 'project' : 'other',
  );

test.each([
  [
    'a whole host fills its row, and a slice half',
    [block(0, 1, 8), block(1, 2, 2)],
    ['other 0-6', 'other 0-3'],
  ],
  ["one's own slice goes on top", [block(0, 2, 1), block(1, 3, 1, { id: 'a' })], ['other 3-6', 'mine 0-3']],
  [
    "a colleague's slice goes between one's own and a stranger's",
    [block(0, 3, 1), block(1, 3, 1, { project: 'p' }), block(2, 3, 1, { id: 'a' })],
    ['other 4-6', 'project 2-4', 'mine 0-2'],
  ],
  [
    'a lane is used again',
    [block(0, 4, 1), block(1, 2, 1), block(2, 3, 1)],
    ['other 0-3', 'other 3-6', 'other 3-6'],
  ],
  [
    'a crowd shares the last lane',
    [0, 1, 2, 3, 4].map((start) => block(start, 9, 1)),
    ['other 0-2', 'other 2-4', 'other 4-6 ×3'],
  ],
  [
    'jobs share a strip, under the leases that they meet',
    [block(0, 2, 1, { kind: 'job' }), block(1, 3, 1, { kind: 'job' }), block(2, 4, 8), block(5, 6, 8)],
    ['lent 4-6 ×2', 'other 0-4', 'other 0-6'],
  ],
])('%s', (_, blocks, sixths) => {
  const drawn = host(...blocks).bars.map(
    ({ look, top, height, blocks: { length } }) =>
      `${look} ${Math.round(top * 6)}-${Math.round((top + height) * 6)}${length > 1 ? ` ×${length}` : ''}`,
  );
  expect(drawn).toEqual(sixths);
});

test("a merged bar is not drawn as the user's own, but counts the leases that are", () => {
  const own = ['a', 'b', 'c'].map((id) => block(0, 2, 1, { id }));
  expect(host(...own, block(1, 3, 1)).bars.at(-1)).toMatchObject({ look: 'other', ownCount: 1 });
});

test('anonymous blocks that begin together get keys of their own', () => {
  expect(new Set(host(block(0, 1, 1), block(0, 2, 1), block(0, 3, 1)).bars.map(({ key }) => key)).size).toBe(
    3,
  );
});

test('what is free throughout is what the busiest instant leaves, and jobs take none of it', () => {
  const row = host(block(0, 2, 3), block(2, null, 2), block(0, 9, 8, { kind: 'job' }), block(5, 6, 6));
  expect(freeThroughout(row, { start: HOUR, end: 5 * HOUR })).toEqual({ gpu: 5 });
  expect(freeThroughout(row, { start: HOUR, end: 6 * HOUR })).toEqual({});
});
