import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/host/*.test.ts'],
    // One guest takes a whole core, and its logins time out when it has less.
    maxWorkers: 1,
    // The tests of a file follow one host through its day, so none means anything after a failure.
    bail: 1,
    reporters: 'verbose',
    testTimeout: 600_000,
    hookTimeout: 900_000,
  },
});
