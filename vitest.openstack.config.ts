import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/openstack/**/*.test.ts'],
    globalSetup: 'test/openstack/cloud/global-setup.ts',
    // All files use one cloud, and each resets it.
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 300 } },
  },
});
