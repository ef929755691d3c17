import { execFileSync } from 'node:child_process';
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ADMIN_TOKEN, APP_URL } from '../../support/app.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { openCli } from '../harness.ts';

async function withAgent() {
  const cli = await openCli();
  await cli.hosts(1, { driver: 'lab', labels: { runs: 'command' } });
  return cli;
}

const withEnv = (env) => ({ env: { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: ADMIN_TOKEN, ...env } });

function folderOf(files: Record<string, string>) {
  const folder = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

it.each([true, false])('carries what git does not ignore (in a repository: %s)', async (isRepository) => {
  const { text, admin } = await withAgent();
  const folder = folderOf({
    '.gitignore': 'data/\n',
    '@odd name.py': '',
    'src/é.py': '',
    'data/big': '',
    'venv/bin/python': '',
  });
  if (isRepository) execFileSync('git', ['init', '--quiet'], { cwd: folder });
  const where = { currentFolder: () => folder, ...withEnv({ VIRTUAL_ENV: join(folder, 'venv') }) };
  const job = JSON.parse(await text('jobs submit --json --cpus 1 --copy -- train', where));
  expect(job.workdir).toBeUndefined();
  const input = Buffer.from((await admin.uploads.get(job.folder[0])).data, 'base64');
  const listing = execFileSync('tar', ['--quoting-style=literal', '-tz'], { input, encoding: 'utf8' });
  expect(listing.trim().split('\n')).toEqual(['./.gitignore', './@odd name.py', './src/é.py']);
});

it('refuses a folder past the bound by naming its largest parts, and submits nothing', async () => {
  const { run, admin } = await withAgent();
  const folder = folderOf({ 'train.py': '', 'data/images': '' });
  truncateSync(join(folder, 'data/images'), 2 ** 30);
  const { code, err } = await run('jobs submit --copy -- train', { currentFolder: () => folder });
  expect(code).not.toBe(0);
  expect(err).toMatch(/more than 256Mi.*data \(1Gi\).*\.gitignore/s);
  expect((await admin.jobs.list()).items).toEqual([]);
});

it('passes on a virtual environment and a secret, and never shows the secret', async () => {
  const { text, admin } = await withAgent();
  const env = withEnv({ VIRTUAL_ENV: '/shared/venv', HF_TOKEN: 'hunter2' });
  await text('jobs submit --cpus 1 --name a --secret HF_TOKEN -- python train.py', env);
  expect((await admin.jobs.list()).items).toMatchObject([
    { env: { VIRTUAL_ENV: '/shared/venv', PATH: expect.stringMatching(/^\/shared\/venv\/bin:/) } },
  ]);
  const shown = await text('jobs show a');
  expect(shown).toContain('HF_TOKEN');
  expect(shown).not.toContain('hunter2');
});

it('submits, lists and cancels a sweep together', async () => {
  const { text, json } = await withAgent();
  await text('jobs submit --cpus 1 --name other -- sleep');
  const sweep = 'jobs submit --cpus 1 --sweep 3 --name lr --idempotency-key k -- train --seed {index}';
  expect(await text(sweep)).toContain('Submitted 3 runs as lr');
  expect(await text(sweep)).toContain('already submitted');
  const { items } = await json('jobs list --sweep lr');
  expect(
    items.map(({ name, command, env }) => [name, command.at(-1), env.LEASEHOLD_SWEEP_INDEX]).sort(),
  ).toEqual([
    ['lr-0', '0', '0'],
    ['lr-1', '1', '1'],
    ['lr-2', '2', '2'],
  ]);
  expect(await text('jobs cancel --sweep lr')).toContain('Cancelled 3 runs');
  expect((await json('jobs show other')).status).toBe('running');
});

it('shows a lease as it is now when its key is repeated', async () => {
  const { text, hosts, advance } = await openCli();
  await hosts(1);
  const book = 'book --for 1h --idempotency-key k';
  expect(await text(book)).toContain('Booked');
  await advance(7200);
  const again = await text(book);
  expect(again).not.toContain('Booked');
  expect(again).toContain('ended');
});

it('waits until a lease is active, and fails if it never will be', async () => {
  const { run, text, hosts, advance, admin, json } = await openCli();
  await hosts(2);
  await text('book --start +1h --for 1h --name soon');
  await text('book --start +5h --for 1h --name never');
  expect(await run('leases wait soon', { sleep: () => advance(1200) })).toMatchObject({ code: 0 });
  expect((await json('leases show soon')).status).toBe('active');
  const { id } = await json('leases show never');
  const result = await run('leases wait never', { sleep: async () => void (await admin.leases.delete(id)) });
  expect(result.code).not.toBe(0);
  expect(result.err).toContain('cancelled');
});
