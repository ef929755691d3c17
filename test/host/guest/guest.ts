// One file's guest, with a real server outside it and SSH into it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import { createClient } from '../../../src/client/index.ts';
import { ADMIN_TOKEN, LEASEHOLD, run, type ServerProcess, startProcess } from '../../support/processes.ts';
import { destroy, type Machine, resume, start, tell } from './machine.ts';

/** With GUEST_KEEP=FOLDER, the guest is paused after the tests, and the next run goes on with it. */
const KEPT = process.env.GUEST_KEEP;

const WAIT = { timeout: 240_000, interval: 500 };

export const soon = <T>(look: () => T) => expect.poll(look, WAIT);

export class Guest {
  machine!: Machine;
  server!: ServerProcess;
  admin!: Client;

  /** The public key that opens root and `admin`. A person who has it in Leasehold can use it too. */
  get publicKey(): string {
    return readFileSync(join(this.machine.folder, 'key.pub'), 'utf8').trim();
  }

  /** The command that logs in anew. */
  ssh(account: string, ...flags: string[]): string[] {
    return ['ssh', '-F', join(this.machine.folder, 'ssh_config'), '-l', account, ...flags, 'gpu1'];
  }

  /** Runs a script over the account's lasting connection, which stays logged in. A new login costs seconds. */
  attempt(account: string, script: string) {
    const shared = ['ControlMaster=auto', 'ControlPersist=yes', `ControlPath=${this.machine.folder}/%r.ssh`];
    return run([...this.ssh(account, ...shared.map((option) => `-o${option}`)), script]);
  }

  /** Does the same, and returns the output of a script that must succeed. */
  async as(account: string, script: string): Promise<string> {
    const { code, out, err } = await this.attempt(account, script);
    if (code !== 0) throw new Error(`${account}$ ${script}\n${out}${err}exit code ${code}`);
    return out.trim();
  }

  async logOut(account: string): Promise<void> {
    await run(this.ssh(account, '-Oexit', `-oControlPath=${this.machine.folder}/%r.ssh`));
  }

  /** Waits until the guest has booted, and returns the id of that boot. */
  async booted(earlierBoot = ''): Promise<string> {
    const script = 'systemctl is-system-running --wait >/dev/null; cat /proc/sys/kernel/random/boot_id';
    return vi.waitFor(async () => {
      const boot = await this.as('root', script);
      expect(boot).not.toBe(earlierBoot);
      return boot;
    }, WAIT);
  }

  async reboot(): Promise<void> {
    const boot = await this.booted();
    await this.attempt('root', 'systemctl reboot');
    await this.logOut('root');
    await this.booted(boot);
  }

  async startServer(dataDir: string): Promise<void> {
    this.server = await startProcess([...LEASEHOLD, 'serve', '--port', `${this.machine.serverPort}`], {
      env: { LEASEHOLD_ADMIN_TOKEN: ADMIN_TOKEN, LEASEHOLD_DATA_DIR: dataDir },
    });
    this.admin = createClient({ url: this.server.url, token: ADMIN_TOKEN });
  }

  /** Adds a member of the project `lab`, whose login is their name. */
  async person(name: string): Promise<Client & { token: string }> {
    await this.admin.projects.put('lab');
    await this.admin.users.put(name, { login: name, projects: { lab: 'member' }, sshKeys: [this.publicKey] });
    const token = (await this.admin.tokens.create({ user: name })).token!;
    return Object.assign(createClient({ url: this.server.url, token }), { token });
  }
}

export function useGuest(): Guest {
  const guest = new Guest();
  const scratch = mkdtempSync(join(tmpdir(), 'leasehold-test-'));
  const folder = KEPT ?? join(scratch, 'guest');

  beforeAll(async () => {
    guest.machine = resume(folder) ?? (await start(folder));
    await guest.startServer(join(scratch, 'data'));
    await guest.booted();
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail')
      console.log((await guest.attempt('root', 'journalctl --no-pager --no-hostname -n 60')).out);
  });

  afterAll(async () => {
    await guest.server?.stop('SIGKILL');
    if (KEPT) tell(folder, 'stop');
    else destroy(folder);
    rmSync(scratch, { recursive: true, force: true });
  });

  return guest;
}
