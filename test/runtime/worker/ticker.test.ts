import { expect, test } from 'vitest';
import { pauseMilliseconds } from '../../../src/runtime/worker/ticker.ts';
import { HOUR, hosts, lease, Site, T0 } from '../../support/site.ts';

test.each([
  ['until the second of a start', 1, 0.3, 700],
  ['no longer than the look for other processes’ changes', HOUR, 0, 2000],
  ['no longer for a clock that is behind the database’s', 1, -HOUR, 1000],
  ['no shorter for a clock that is ahead of it', 2, HOUR, 1000],
  ['a moment, and not nothing, when the start seems to have come', 1, 1.2, 100],
])('the alarm waits %s', (_, start, clock, pause) => {
  const site = new Site(hosts(1));
  site.book(lease(start, 2 * HOUR));
  expect(pauseMilliseconds(site, T0 * 1000 + clock * 1000)).toBe(pause);
});

test('with nothing due it still rings', () => {
  expect(pauseMilliseconds(new Site(), T0 * 1000)).toBe(2000);
});
