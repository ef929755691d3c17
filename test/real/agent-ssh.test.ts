import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { readProcessFile } from '../../src/drivers/agent/processes.ts';
import { ADMIN_TOKEN, LEASEHOLD, ROOT, run, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';
import { startSshd, throwawayAccount } from './sshd.ts';

const SLICE = { start: 'now', duration: '1h', reservations: [{ resources: { cpu: 0.5 } }] };
const soon = (check) => vi.waitFor(check, { timeout: 25_000, interval: 100 });

/** A program that runs until the test ends, with what it has printed so far. */
function background([program, ...args]: string[], env = {}) {
  const child = spawn(program!, args, { env: { PATH: process.env.PATH, ...env } });
  const running = { output: '', closed: once(child, 'close'), stop: () => child.kill() && running.closed };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (running.output += data));
  onTestFinished(async () => void (await running.stop()));
  return running;
}

/** The agent signals only accounts that a lease let in, and this site knows only the test's own. */
async function openLab() {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const stateDir = join(folder, 'agent');
  const server = await forThisTest(startServe({ LEASEHOLD_DATA_DIR: join(folder, 'data') }));
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  await admin.projects.put('lab');
  async function person(name) {
    const account = throwawayAccount(folder);
    await admin.users.put(name, {
      projects: { lab: 'member' },
      login: account.login,
      sshKeys: [account.leaseKey.line],
    });
    const { token } = await admin.tokens.create({ user: name });
    return { ...account, client: createClient({ url: server.url, token }) };
  }
  const [ada, bo, ops, cy] = [
    await person('ada'),
    await person('bo'),
    await person('ops'),
    await person('cy'),
  ];
  const ssh = await startSshd(folder, stateDir, ops.login);
  const { token } = await admin.tokens.create({ role: 'driver', driver: 'lab' });
  async function startAgent(...flags) {
    const exempt = ['--exempt-group', ops.login, '--exempt-user', cy.login];
    const command = [...LEASEHOLD, 'agent', '--name', 'h1', '--resync', '1s', '--state-dir', stateDir];
    const agent = background([...command, ...exempt, ...flags], {
      LEASEHOLD_URL: server.url,
      LEASEHOLD_TOKEN: token,
    });
    await soon(() => expect(agent.output).toContain('open SSH to'));
    return agent;
  }
  async function admits({ login }, key) {
    const { code, out, err } = await run(ssh(login, key, 'id -un'));
    expect(code === 0 ? out : err).toContain(code === 0 ? login : 'Permission denied (publickey');
    return code === 0;
  }
  const reaches = (id, status) => soon(async () => expect((await admin.leases.get(id)).status).toBe(status));
  return { server, admin, ada, bo, ops, cy, ssh, startAgent, admits, reaches };
}

const commandsOf = (account) => account.processes().map(({ pid }) => readProcessFile(pid, 'cmdline'));

test('a real sshd admits a holder only during the lease, which ends with a warning and their processes', async () => {
  const { server, admin, ada, bo, ops, cy, ssh, startAgent, admits, reaches } = await openLab();
  const exemptGetIn = async () => [await admits(ops, ops.ownKey), await admits(cy, cy.ownKey)];

  // Before the agent has run, and while it observes, people's own keys work if sshd would trust them.
  expect(await admits(bo, bo.ownKey)).toBe(true);
  const observer = await startAgent();
  expect(await admits(bo, bo.ownKey)).toBe(true);
  chmodSync(join(ada.home, '.ssh'), 0o777);
  expect(await admits(ada, ada.ownKey)).toBe(false);
  chmodSync(join(ada.home, '.ssh'), 0o700);
  await observer.stop();

  const agent = await startAgent('--enforce');
  expect([await admits(ada, ada.leaseKey), await admits(ada, ada.ownKey)]).toEqual([false, false]);
  expect(await exemptGetIn()).toEqual([true, true]);

  const lease = await ada.client.leases.create(SLICE);
  const exemptLease = await cy.client.leases.create(SLICE);
  for (const { id } of [lease, exemptLease]) await reaches(id, 'active');
  expect(await admits(ada, ada.leaseKey)).toBe(true);
  for (const [account, key] of [
    [bo, bo.leaseKey],
    [bo, bo.ownKey],
    [bo, ada.leaseKey],
    [cy, cy.leaseKey],
  ])
    expect(await admits(account, key)).toBe(false);
  expect(await exemptGetIn()).toEqual([true, true]);

  const session = background(
    ssh(ada.login, ada.leaseKey, '-tt', '(trap "" TERM HUP; setsid sleep 301 &); sleep 302'),
  );
  background(ssh(cy.login, cy.ownKey, 'exec sleep 303'));
  const job = await ada.client.jobs.create({ resources: { cpu: 0.5 }, command: ['sleep', '304'] });
  await soon(() =>
    expect(commandsOf(ada)).toEqual(expect.arrayContaining(['sleep\x00301\0', 'sleep\x00304\0'])),
  );
  await soon(async () =>
    expect((await admin.grants('lab').list()).items).toContainEqual(
      expect.objectContaining({ lease: lease.id, busy: true }),
    ),
  );

  const end = new Date(Date.now() + 5000).toISOString().replace(/\.\d+/, '');
  await ada.client.leases.update(lease.id, { end });
  await cy.client.leases.update(exemptLease.id, { end });
  await soon(() => expect(session.output).toMatch(/your lease of h1 ends in \d seconds?/));
  await session.closed;
  expect(await admits(ada, ada.leaseKey)).toBe(false);
  expect((await admin.leases.get(lease.id)).status).toBe('ending');
  for (const { id } of [lease, exemptLease]) await reaches(id, 'ended');
  expect(commandsOf(ada)).toEqual(['sleep\x00304\0']);
  expect((await admin.jobs.get(job.id)).status).toBe('running');
  expect(commandsOf(cy)).toContain('sleep\x00303\0');
  expect(await exemptGetIn()).toEqual([true, true]);

  // Logins need neither the agent nor the server.
  await reaches((await bo.client.leases.create(SLICE)).id, 'active');
  await agent.stop();
  await server.stop();
  expect([await admits(bo, bo.leaseKey), await admits(ada, ada.leaseKey)]).toEqual([true, false]);
});

test('leasehold-keys finds the own keys of a home that only a second group can reach', async () => {
  const folder = scratchFolder();
  const [ada, lab] = [throwawayAccount(folder), throwawayAccount(folder)];
  execFileSync('usermod', ['--append', '--groups', lab.login, ada.login]);
  chownSync(folder, 0, statSync(lab.home).gid);
  chmodSync(folder, 0o750);
  const { out } = await run([process.execPath, `${ROOT}dist/keys.js`, join(folder, 'agent'), ada.login]);
  expect(out.trim()).toBe(ada.ownKey.line);
});
