// Runs the black-box cases in ../shared/acceptance against the built server, on each database.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startPostgres } from './support/postgres.ts';

const CASE_FILES = ['2-core.mjs', '3-placement.mjs', '4-lending.mjs', '5-drivers.mjs', '6-limits.mjs'];
const SUITE = '../shared/acceptance';

async function runCases(title: string, databaseUrl?: string): Promise<void> {
  console.log(`\nOn ${title}:`);
  const runner = spawn(
    process.execPath,
    [`${SUITE}/run.mjs`, ...CASE_FILES.map((file) => `${SUITE}/cases/${file}`)],
    {
      stdio: 'inherit',
      env: { ...process.env, DATABASE_URL: databaseUrl, LEASEHOLD_URL: undefined },
    },
  );
  const [code] = await once(runner, 'exit');
  if (code !== 0) process.exitCode = 1;
}

await runCases('the embedded database');
const postgres = await startPostgres();
try {
  await runCases('PostgreSQL', await postgres.createDatabase());
} finally {
  await postgres.stop();
}
