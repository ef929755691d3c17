import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Refusal } from '../../../src/model/refusal.ts';
import { startTicker } from '../../../src/runtime/node/background.ts';
import { createLogger } from '../../../src/runtime/node/logger.ts';

function start(tick: () => Promise<void>) {
  const levels: string[] = [];
  const logger = createLogger('info', 'json', (line) => levels.push(JSON.parse(line).level));
  return { levels, stop: startTicker({ tick }, logger) };
}

beforeEach(() => vi.useFakeTimers({ now: new Date('2027-03-01T09:00:00.500Z') }));
afterEach(() => vi.useRealTimers());

describe('the ticker', () => {
  it('ticks at once, then on each second until it is stopped', async () => {
    const times: string[] = [];
    const { stop } = start(async () => void times.push(new Date().toISOString().slice(17, 21)));
    await vi.advanceTimersByTimeAsync(2000);
    await stop();
    await vi.advanceTimersByTimeAsync(2000);
    expect(times).toEqual(['00.5', '01.0', '02.0']);
  });

  it('goes on after failures, and logs an outage once', async () => {
    const away = new Refusal('unavailable', 'The database is away');
    const failures = [away, away, away, null, new Error('a bug')];
    const { levels, stop } = start(async () => {
      const failure = failures.shift();
      if (failure) throw failure;
    });
    await vi.advanceTimersByTimeAsync(5000);
    await stop();
    expect(levels).toEqual(['warn', 'info', 'error', 'info']);
  });

  it('runs one tick at a time', async () => {
    let started = 0;
    const { stop } = start(() => {
      started++;
      return new Promise((resolve) => setTimeout(resolve, 3200));
    });
    await vi.advanceTimersByTimeAsync(3300);
    await stop();
    expect(started).toBe(1);
  });
});
