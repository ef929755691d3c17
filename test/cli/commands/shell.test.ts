import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { APP_URL, at } from '../../support/app.ts';
import { openCli } from '../harness.ts';

/** Keeps its arguments, and runs the remote command here, as sshd would. */
const SSH = `#!/bin/sh
printf '%s\\n' "$@" > "$HOME/args"
while [ "$1" != -- ]; do shift; done
sh -c "$3" > "$HOME/out" < /dev/null`;

async function withSsh() {
  const cli = await openCli();
  const { admin, home } = cli;
  const host = { driver: 'lab', resources: { cpu: 8, gpu: 2 }, items: { gpu: ['0', '1'] } };
  await admin.providers.put('h1', { ...host, labels: { runs: 'command' } });
  await admin.providers.put('h2', { ...host, labels: { runs: 'command', address: 'h2.example.org' } });
  await admin.projects.put('lab');
  writeFileSync(`${home}/ssh`, SSH, { mode: 0o755 });
  const grants = admin.grants('lab');
  async function confirm() {
    for (const { id, want } of (await grants.list()).items)
      if (want !== 'upcoming') await grants.report(id, { state: want === 'absent' ? 'absent' : 'present' });
  }
  async function person(name: string) {
    await admin.users.put(name, { login: `${name}-l`, projects: { lab: 'member' } });
    const { token } = await admin.tokens.create({ user: name });
    const env = {
      LEASEHOLD_URL: APP_URL,
      LEASEHOLD_TOKEN: token,
      PATH: `${home}:/usr/bin:/bin`,
      SHELL: '/bin/sh',
    };
    return (line: string | string[], overrides = {}) => cli.run(line, { env, sleep: confirm, ...overrides });
  }
  const saved = (name: string) =>
    existsSync(`${home}/${name}`) ? readFileSync(`${home}/${name}`, 'utf8') : null;
  return { ...cli, confirm, person, saved, ada: await person('ada') };
}

it('logs in to a shell once its host is ready, and gives the capacity back', async () => {
  const { ada, json, saved } = await withSsh();
  const words = ['sh', '-c', 'echo "$CUDA_VISIBLE_DEVICES $1"; exit 3', '-', 'it\'s $HOME; "x"'];
  const { code, err } = await ada(['shell', '--gpus', '2', '--name', 'a', '-L', '9000:8888', '--', ...words]);
  expect([code, saved('out')], err).toEqual([3, '0,1 it\'s $HOME; "x"\n']);
  expect(saved('args')).toContain('-L\n9000:localhost:8888\n--\nada-l@h1\n');
  expect(await json('jobs show a')).toMatchObject({ status: 'finished', shell: true, onReclaim: 'stop' });
});

it('cancels a shell on Ctrl-C, without trying ssh before the host is ready', async () => {
  const { ada, json, saved } = await withSsh();
  const keys = new AbortController();
  const { code } = await ada('shell --gpus 1 --name a', {
    sleep: async () => keys.abort(),
    catchInterrupt: () => keys.signal,
  });
  expect([code, saved('args'), (await json('jobs show a')).status]).toEqual([130, null, 'cancelled']);
});

it('enters a lease on the chosen host, and again after its end', async () => {
  const { ada, person, saved, advance, confirm } = await withSsh();
  await ada(`book --count 2 --end ${at(1)} --name a`);
  expect((await ada('ssh a --host h2')).code).toBe(0);
  expect(saved('args')).toMatch(/--\nada-l@h2.example.org\n/);
  expect((await ada('ssh a --host h3')).err).toContain('choose from h1, h2');
  expect((await ada('ssh a -L 70000')).err).toContain('--forward: "70000" is not a port');
  expect((await (await person('bo'))('ssh a')).err).toContain('leasehold shell --lease');
  await advance(3600);
  await confirm();
  expect(await ada('ssh a -- echo here')).toMatchObject({ code: 0, err: expect.stringContaining('is over') });
  expect(saved('out')).toBe('here\n');
});
