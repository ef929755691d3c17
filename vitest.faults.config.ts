import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/faults/**/*.test.ts'],
    // The tests spend most of their time waiting for timeouts, so their files run side by side.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Well under the minute that a statement may take, so that no test passes by waiting that out.
    expect: { poll: { timeout: 40_000, interval: 100 } },
  },
});
