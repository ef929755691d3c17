import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, ROOT, run } from '../support/processes.ts';
import { startWorker } from '../support/wrangler.ts';
import { OUTSIDE } from './folder.ts';

const CASES = [
  '2-core',
  '3-placement',
  '4-lending',
  '5-drivers',
  '6-limits',
  'faltering',
  'packing',
  'people',
  'series-edges',
  'waitlist',
];
const MINUTES = 60_000;

/** The runner starts the built server itself, unless `LEASEHOLD_URL` names one. */
async function expectCasesToPass(env) {
  const files = CASES.map((name) => `${OUTSIDE}/acceptance/cases/${name}.mjs`);
  const { code, out, err } = await run([process.execPath, `${OUTSIDE}/acceptance/run.mjs`, ...files], {
    cwd: ROOT,
    env,
  });
  expect(code, out + err).toBe(0);
  console.log(out.trim().split('\n').at(-1));
}

async function emptyDatabase() {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  return postgres.createDatabase();
}

test('the acceptance cases pass on the embedded database', { timeout: 10 * MINUTES }, async () => {
  await expectCasesToPass({});
});

test('the acceptance cases pass on PostgreSQL', { timeout: 10 * MINUTES }, async () => {
  await expectCasesToPass({ DATABASE_URL: await emptyDatabase() });
});

test('the acceptance cases pass on a Worker', { timeout: 10 * MINUTES }, async () => {
  const worker = await startWorker({
    DATABASE_URL: await emptyDatabase(),
    LEASEHOLD_WEBHOOK_ALLOW: '127.0.0.1',
  });
  onTestFinished(() => worker.stop());
  await expectCasesToPass({ LEASEHOLD_URL: worker.url, LEASEHOLD_TOKEN: ADMIN_TOKEN });
  const admin = createClient({ url: worker.url, token: ADMIN_TOKEN });
  expect(await admin.check()).toEqual({ ok: true, findings: [] });
});
