import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { scratchFolder } from '../support/scratch.ts';
import { runWrangler, startWorker } from '../support/wrangler.ts';

/** Cloudflare's smallest plan takes this much, compressed. */
const MOST_BUNDLE_BYTES = 3_000_000;

test('it deploys, as one script that Cloudflare takes', async () => {
  const folder = scratchFolder();
  const { code, out, err } = await runWrangler(folder, 'deploy', '--dry-run', '--outdir', folder);
  expect(code, out + err).toBe(0);
  expect(gzipSync(readFileSync(`${folder}/index.js`)).length).toBeLessThan(MOST_BUNDLE_BYTES);
});

test('a failed start answers 503, keeps the cause for the log, and is tried again', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const DATABASE_URL = await postgres.createDatabase();
  await postgres.crash();
  const worker = await startWorker({ DATABASE_URL });
  onTestFinished(() => worker.stop());

  const refused = await fetch(`${worker.url}/readyz`);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1']);
  expect((await refused.json()).detail).toMatch(/DATABASE_URL; "npx wrangler tail" shows why$/);
  await expect.poll(worker.output).toContain('The start failed');

  await postgres.start();
  expect((await fetch(`${worker.url}/readyz`)).status).toBe(200);
});
