import { expect, it } from 'vitest';
import { at } from '../../support/app.ts';
import { openCli } from '../harness.ts';

async function withAgent() {
  const cli = await openCli();
  await cli.hosts(1, { driver: 'lab', labels: { runs: 'command' } });
  const grants = cli.admin.grants('lab');
  const grant = async (copy = 0) =>
    (await grants.list()).items.find((each) => each.job && each.copy === copy)!;
  const write = async (offset, text, copy = 0) => grants.appendLog((await grant(copy)).id, { offset, text });
  const report = async (body, copy = 0) => grants.report((await grant(copy)).id, body);
  /** Runs a command, and takes one step each time that it waits. */
  const during = (line: string, steps: (() => unknown)[], overrides = {}) =>
    cli.run(line, { sleep: async () => void (await steps.shift()?.()), ...overrides });
  return { ...cli, grant, write, report, during };
}

it('prints the output alone on standard output, and exits as the job did', async () => {
  const { during, write, report, text } = await withAgent();
  const result = await during('run --cpus 1 --name a -e SEED=7 -- python train.py --name "b c"', [
    () => write(0, 'epoch 1\nepo'),
    () => write(11, 'ch 2\n').then(() => report({ state: 'absent', exitCode: 3 })),
  ]);
  expect(result).toMatchObject({ code: 3, out: 'epoch 1\nepoch 2\n' });
  expect(result.err).toMatch(/Running on h1\.\nThe job failed: it exited with code 3/);
  expect(await text('jobs logs a')).toBe(result.out);
  expect(await text('jobs show a')).toMatch(
    /Exit code +3\nCommand +python train.py --name "b c"\nWorkdir +\/home\/ada\/model\nEnv +SEED=7/,
  );
});

it('tells of a notice, the shelving and the resuming', async () => {
  const { during, admin, report, advance } = await withAgent();
  let lease: { id: string };
  const result = await during('run --notice 10s -- train', [
    async () => {
      lease = await admin.leases.create({ start: 'now', end: at(1), reservations: [{}] });
      await advance(1);
    },
    () => report({ state: 'absent' }),
    () => admin.leases.delete(lease.id),
    async () => {
      const { items } = await admin.grants('lab').list();
      for (const { id } of items.filter(({ lease }) => lease))
        await admin.grants('lab').report(id, { state: 'absent' });
    },
    () => report({ state: 'absent', exitCode: 0 }),
  ]);
  expect(result.code).toBe(0);
  expect(result.err).toMatch(/Given notice to leave by .*\nShelved: .*Resumed on h1\.\nThe job finished\./s);
});

it('cancels the job on Ctrl-C, and prints its last words', async () => {
  const { during, write, json } = await withAgent();
  const keys = new AbortController();
  const result = await during('run --name a -- train', [() => keys.abort(), () => write(0, 'bye\n')], {
    catchInterrupt: () => keys.signal,
  });
  expect(result).toMatchObject({ code: 130, out: 'bye\n' });
  expect((await json('jobs show a')).status).toBe('cancelled');
});

it('points to --workdir when the command could not start in the current folder', async () => {
  const { during, report } = await withAgent();
  const result = await during('run -- train', [() => report({ state: 'absent', exitCode: 126 })]);
  expect(result).toMatchObject({ code: 126, err: expect.stringContaining('pass --workdir DIR') });
});

it('outlasts the server, and repeats nothing', async () => {
  const { during, write, report, fetch } = await withAgent();
  let isAway = false;
  const refused = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
  const result = await during(
    'run -- train',
    [
      () => write(0, 'a'),
      () => (isAway = true),
      () => write(1, 'b').then(() => report({ state: 'absent', exitCode: 0 })),
      () => (isAway = false),
    ],
    { fetch: (url, init) => (isAway ? Promise.reject(refused) : fetch(url, init)) },
  );
  expect(result).toMatchObject({ code: 0, out: 'ab' });
  expect(result.err.match(/Lost the server/g)).toHaveLength(1);
});

it('keeps the lines of copies apart, and lets a screen obey only colours', async () => {
  const { text, write } = await withAgent();
  await text('run --detach --name a --count 2 --cpus 1 -- train');
  await write(0, 'o');
  await write(0, '\x1b[1mtwo\x1b]0;title\x07\n', 1);
  await write(1, 'ne');
  expect(await text('jobs logs a', { isScreen: true })).toBe(
    '[1] \x1b[1mtwo\\u001b]0;title\\u0007\n[0] one\n',
  );
});

it.each([
  ['', '/home/ada/model'],
  ['--workdir ../data', '/home/ada/data'],
  ['--workdir /srv', '/srv'],
  ['--workdir ~', undefined],
])('starts `run %s` in %s', async (flags, workdir) => {
  const { text } = await withAgent();
  expect(JSON.parse(await text(`run -d --json ${flags} -- pwd`)).workdir).toBe(workdir);
});

it.each([
  ['run', 2, /Say what to run/],
  ['run train --count 2', 2, /then "--"/],
  ['run --env constructor -- train', 2, /"constructor" is not set here/],
  ['jobs submit --env A=1', 2, /need something to run/],
  ['run --image python:3', 5, /none is labelled runs=image/],
  ['run --where rack=r9 -- train', 5, /No provider that matches rack=r9 runs commands/],
])('refuses `%s`, and submits nothing', async (line, code, message) => {
  const { run, admin } = await withAgent();
  expect(await run(line)).toMatchObject({ code, err: expect.stringMatching(message) });
  expect((await admin.jobs.list()).items).toEqual([]);
});
