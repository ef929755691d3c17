import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/compatibility/make-fixture.ts'], testTimeout: 120_000 },
});
