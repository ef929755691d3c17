import { defineConfig } from 'vitest/config';

/** These wait for no clock, so they can share the cores. The rest must keep time, and run one by one. */
const UNTIMED = ['test/real/{package,backup,blazar-clients}.test.ts'];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: { name: 'untimed', include: UNTIMED, maxWorkers: 2, sequence: { groupOrder: 1 } },
      },
      {
        extends: true,
        test: {
          name: 'timed',
          include: ['test/real/**/*.test.ts'],
          exclude: UNTIMED,
          maxWorkers: 1,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
