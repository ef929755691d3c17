import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { listProcesses, signalProcess } from '../../src/drivers/agent/processes.ts';
import { freePort } from '../support/ports.ts';
import { ROOT } from '../support/processes.ts';

const must = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim();

/** A new key pair. It gives the private key's path and the public key. */
export function makeKey(path: string) {
  must('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', path);
  return { path, line: readFileSync(`${path}.pub`, 'utf8').trim() };
}

/** An account for one test, with a uid that nothing else uses, a key in its home and another for Leasehold. */
export function throwawayAccount(folder: string) {
  const uid = randomInt(1_000_000_000, 2_000_000_000);
  const [login, home] = [`lh-${uid}`, join(folder, String(uid))];
  const processes = () => listProcesses().filter((each) => each.uid === uid);
  if (processes().length > 0) throw new Error(`The uid ${uid} is in use`);
  const [ownKey, leaseKey] = [makeKey(`${home}-own`), makeKey(`${home}-lease`)];
  const options = [
    '--no-log-init',
    '--no-create-home',
    '--user-group',
    '--password',
    '*',
    '--shell',
    '/bin/sh',
  ];
  must('useradd', ...options, '--key', `UID_MAX=${uid}`, '--uid', String(uid), '--home-dir', home, login);
  onTestFinished(() => {
    for (const each of processes()) signalProcess(each, 'SIGKILL');
    execFileSync('userdel', ['--force', login], { stdio: 'ignore' });
  });
  mkdirSync(join(home, '.ssh'), { recursive: true });
  writeFileSync(join(home, '.ssh/authorized_keys'), ownKey.line);
  must('chown', '-R', `${login}:`, home);
  return { login, home, ownKey, leaseKey, processes };
}

/**
 * A real sshd that is set up as version 0.1 advised, with `leasehold-keys`. `env` stands first because sshd
 * trusts no program in a checkout.
 */
export async function startSshd(folder: string, stateDir: string, exemptGroup: string) {
  const [port, config] = [await freePort(), join(folder, 'sshd_config')];
  const example = `Match User *,!root Group *,!${exemptGroup}
    AuthorizedKeysCommand /usr/bin/env ${process.execPath} ${ROOT}dist/keys.js ${stateDir} %u
    AuthorizedKeysCommandUser root
    AuthorizedKeysFile none
    AuthenticationMethods publickey
    TrustedUserCAKeys none`;
  const own = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${makeKey(join(folder, 'host')).path}`,
    'PidFile none',
  ];
  writeFileSync(config, [...own, 'AllowUsers lh-*', example].join('\n'));
  // Debian's sshd needs this folder, and leaves making it to systemd.
  mkdirSync('/run/sshd', { recursive: true });
  const program = must('sh', '-c', 'PATH=$PATH:/usr/sbin; command -v sshd');
  const sshd = spawn(program, ['-D', '-e', '-f', config], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void sshd.kill());
  const [greeting] = await once(sshd.stderr, 'data');
  if (!String(greeting).includes('listening')) throw new Error(`sshd did not start: ${greeting}`);
  sshd.stderr.resume();

  /** The command line that logs in with one key and nothing else. */
  return (login: string, key: { path: string }, ...rest: string[]) => [
    ...['ssh', '-F', 'none', '-p', String(port), '-i', key.path, '-l', login],
    ...['BatchMode=yes', 'IdentitiesOnly=yes', 'IdentityAgent=none'].flatMap((option) => ['-o', option]),
    ...['StrictHostKeyChecking=accept-new', `UserKnownHostsFile=${folder}/known`].flatMap((option) => [
      '-o',
      option,
    ]),
    '127.0.0.1',
    ...rest,
  ];
}
