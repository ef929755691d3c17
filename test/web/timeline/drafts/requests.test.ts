import { expect, test } from 'vitest';
import { BOUNDS } from '../../../../src/model/bounds.ts';
import { HOUR, instantOf } from '../../../../src/web/format/time.ts';
import { leasePatch, leaseRequest } from '../../../../src/web/timeline/drafts/requests.ts';

const NOW = 2.5 * HOUR;

const was = { start: 10 * HOUR, end: 14 * HOUR };

const edit = { kind: 'edit', id: 'a', name: 'a', line: 3, hasStarted: false, was, ...was } as const;

test.each([
  [10, 15, { end: instantOf(15 * HOUR) }],
  [9, 14, { start: instantOf(9 * HOUR) }],
  [11, 15, { start: instantOf(11 * HOUR), duration: '14400s' }],
  [2.5, 6.5, { start: 'now', duration: '14400s' }],
])('a change to %d – %d asks for only what differs', (start, end, patch) => {
  expect(leasePatch({ ...edit, start: start * HOUR, end: end * HOUR }, NOW)).toEqual(patch);
});

test('hosts that are too many for one selector are asked for in several, a slice on each', () => {
  const providers = Array.from({ length: 300 }, (_, index) => `a-host-with-a-long-name-${index}`);
  const { reservations } = leaseRequest({ ...was, providers, resources: { cpu: 1 } }, 'vision', NOW);
  expect(reservations.map(({ count, apart }) => [count, apart])).toEqual(Array(4).fill([75, 'host']));
  expect(reservations.every(({ where }) => where!.length <= BOUNDS.selectorLength)).toBe(true);
});
