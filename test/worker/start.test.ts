import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { ROOT, run } from '../support/processes.ts';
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

test("its build replaces its output whole, and leaves a Node server's page alone", async () => {
  const cwd = scratchFolder();
  for (const name of ['src', 'drizzle']) symlinkSync(ROOT + name, `${cwd}/${name}`);
  const build = async () => {
    const { code, err } = await run([process.execPath, `${ROOT}scripts/build-worker.mjs`], { cwd });
    expect(code, err).toBe(0);
    return statSync(`${cwd}/.wrangler/files.json`).ino;
  };
  expect(await build()).not.toBe(await build());
  expect(readdirSync(cwd).sort()).toEqual(['.wrangler', 'drizzle', 'src']);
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
