import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { Client } from '../../src/client/client.ts';
import { createClient } from '../../src/client/index.ts';
import { listProcesses } from '../../src/drivers/agent/processes.ts';
import { ADMIN_TOKEN, LEASEHOLD, type ServerProcess, startServe } from '../support/processes.ts';

export const soon = <T>(look: () => T) => expect.poll(look, { timeout: 30_000, interval: 100 });

/** A real server, and a throwaway account with a home and a second group, for one file's tests. They need root. */
export function useLab() {
  const login = `lhjob${randomBytes(4).toString('hex')}`;
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-test-'));
  const lab = { login, home: `/home/${login}`, uid: 0 } as {
    login: string;
    home: string;
    uid: number;
    server: ServerProcess;
    admin: Client;
    user: Client;
    token: string;
  };
  let hosts = 0;

  beforeAll(async () => {
    // A uid far from the usual ones, which no earlier account can have left a process under.
    lab.uid = 200_000 + randomBytes(2).readUInt16BE();
    execFileSync('useradd', [
      '-l',
      '-m',
      '-d',
      lab.home,
      '-U',
      '-G',
      'users',
      '-u',
      `${lab.uid}`,
      '-K',
      'UID_MAX=300000',
      login,
    ]);
    lab.server = await startServe({ LEASEHOLD_DATA_DIR: join(folder, 'data') });
    const { url } = lab.server;
    lab.admin = createClient({ url, token: ADMIN_TOKEN });
    await lab.admin.projects.put('vision');
    await lab.admin.users.put('ada', { login, projects: { vision: 'member' } });
    lab.user = createClient({ url, token: (await lab.admin.tokens.create({ user: 'ada' })).token! });
    lab.token = (await lab.admin.tokens.create({ role: 'driver', driver: 'lab' })).token!;
  });

  afterAll(async () => {
    await lab.server?.stop('SIGKILL');
    for (const { pid } of processes()) process.kill(pid, 'SIGKILL');
    execFileSync('userdel', ['--force', '--remove', login], { stdio: 'ignore' });
    rmSync(folder, { recursive: true, force: true });
  });

  const processes = () => listProcesses().filter(({ uid }) => uid === lab.uid);

  /** An agent on a host name of its own. It is stopped after the test, once it has cleared up after its jobs. */
  async function host(labels: string[] = []) {
    hosts += 1;
    const name = `host-${hosts}`;
    const stateDir = join(folder, name);
    const flags = ['--name', name, '--state-dir', stateDir, ...labels.flatMap((each) => ['--label', each])];
    const command = [...LEASEHOLD, 'agent', ...flags];
    const env = { PATH: process.env.PATH, LEASEHOLD_URL: lab.server.url, LEASEHOLD_TOKEN: lab.token };
    let child;
    const agent = {
      name,
      command,
      env,
      stateDir,
      where: `name=${name}`,
      output: '',
      start() {
        child = spawn(command[0]!, command.slice(1), { env, stdio: ['ignore', 'pipe', 'inherit'] });
        child.stdout.on('data', (text) => (agent.output += text));
      },
      async kill() {
        if (child.kill('SIGKILL')) await once(child, 'close');
      },
    };
    const count = (word: string) => agent.output.split(word).length;
    agent.start();
    onTestFinished(async ({ task }) => {
      try {
        if (task.result?.state === 'fail') console.log(agent.output);
        else await soon(() => count('clear up after job')).toBe(count('start job'));
      } finally {
        await agent.kill();
      }
    });
    await soon(() => agent.output).toContain(`push ${name}`);
    return agent;
  }

  return Object.assign(lab, {
    host,
    processes,
    touch: (file: string) => writeFileSync(join(lab.home, file), ''),
    inHome: (file: string) => readFileSync(join(lab.home, file), 'utf8'),
    submit: ({ where }, fields) => lab.user.jobs.create({ where, resources: { cpu: 1 }, ...fields }),
    status: async ({ id }) => (await lab.admin.jobs.get(id)).status,
    log: async ({ id }) => (await lab.admin.jobs.logs(id)).items.map(({ text }) => text).join(''),
    leaseNow: ({ where }) =>
      lab.user.leases.create({ start: 'now', duration: '1h', reservations: [{ where }] }),
  });
}
