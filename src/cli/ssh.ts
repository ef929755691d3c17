// Runs the person's own `ssh` to a host, so that their keys, second factor and ~/.ssh/config all apply.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Option } from 'commander';
import type { Allocation } from '../client/index.ts';
import { chooseGpusCommand } from '../model/host-commands.ts';
import { ParseError } from '../model/refusal.ts';
import { commandLine, quote, shellQuoted } from '../model/values/quoting.ts';
import { EXIT, Failure } from '../terminal/failure.ts';
import { each, flag } from '../terminal/flags.ts';
import type { Session } from './session.ts';

const HIGHEST_PORT = 65_535;

interface Forward {
  readonly local: number;
  readonly remote: number;
}

export interface SshFlags {
  readonly forward?: readonly Forward[];
  readonly sshOption?: readonly string[];
}

function forward(text: string): Forward {
  const [, local, remote = local] = /^(\d+)(?::(\d+))?$/.exec(text.trim()) ?? [];
  const ports = { local: Number(local), remote: Number(remote) };
  if (Object.values(ports).every((port) => port >= 1 && port <= HIGHEST_PORT)) return ports;
  throw new ParseError(
    `${quote(text)} is not a port; write it like 8888, or 9000:8888 for another port here`,
  );
}

export function sshFlags(): Option[] {
  return [
    flag(
      '-L, --forward <port>',
      'reach this port of the host at localhost, or HERE:THERE (repeatable)',
      each(forward),
    ),
    flag('-o, --ssh-option <option>', 'pass an option to ssh, such as Port=2222 (repeatable)', each(String)),
  ];
}

/** Returns the caller's account on the hosts: their own, or for a program its project's. */
export async function ownLogin({ client, hint }: Session, project: string): Promise<string> {
  const { user: name } = await client.me();
  const user = name === null ? null : await client.users.get(name);
  const login = user ? user.login : (await client.projects.get(project)).login;
  if (!login) {
    const edit = name === null ? `projects edit ${project}` : `users edit ${name}`;
    throw new Failure(
      'conflict',
      `You have no account on the hosts. An administrator sets one with "leasehold ${edit} --login ACCOUNT".`,
    );
  }
  if (user?.sshKeys.length === 0)
    hint(
      `You have no SSH key in Leasehold. To add one: leasehold users edit ${name} --ssh-key ~/.ssh/id_ed25519.pub`,
    );
  return login;
}

/** Returns what ssh should connect to. A host's `address` label is for a name that does not resolve. */
export async function destinationOf({ client }: Session, login: string, host: string): Promise<string> {
  const { labels, driver } = await client.providers.get(host);
  if (driver !== null && labels.runs !== undefined && labels.runs !== 'command')
    throw new Failure('conflict', `${host} is not reached over SSH. The lease's page says how to connect.`);
  return `${login}@${labels.address ?? host}`;
}

/** Returns the command for the host, or none for a plain login. */
function remoteCommand(shares: readonly Allocation[], words: readonly string[]): string[] {
  const gpus = shares.flatMap(({ items }) => items?.gpu ?? []);
  if (gpus.length === 0 && words.length === 0) return [];
  const line = words.length === 1 ? words.join('') : commandLine(words);
  const start = `exec "$SHELL" -l${line ? ` -c ${shellQuoted(line)}` : ''}`;
  // The account's own shell reads this first, and may not be a POSIX one.
  return [`exec sh -c ${shellQuoted(gpus.length > 0 ? `${chooseGpusCommand(gpus)}; ${start}` : start)}`];
}

export interface Connection extends SshFlags {
  readonly destination: string;
  /** The shares of the host that the person has. */
  readonly shares: readonly Allocation[];
  readonly command: readonly string[];
}

/** Logs in, and returns ssh's exit code once the session is over. The signal ends the session. */
export async function runSsh(
  { terminal, hint }: Session,
  { destination, shares, command, forward = [], sshOption = [] }: Connection,
  signal: AbortSignal,
): Promise<number> {
  for (const { local, remote } of forward) hint(`Its port ${remote} is at http://localhost:${local} here.`);
  const options = [...sshOption, 'ExitOnForwardFailure=yes', 'ServerAliveInterval=30'];
  const args = [
    ...options.flatMap((option) => ['-o', option]),
    ...forward.flatMap(({ local, remote }) => ['-L', `${local}:localhost:${remote}`]),
    // The warnings before the end come through the terminal, so a command gets one too.
    ...(terminal.interactive && terminal.isScreen ? ['-t'] : []),
    ...['--', destination, ...remoteCommand(shares, command)],
  ];
  const ssh = spawn('ssh', args, { stdio: 'inherit', env: terminal.env });
  const stop = (): void => void ssh.kill();
  signal.addEventListener('abort', stop);
  // When its window is closed, this process must live on to give the capacity back.
  process.on('SIGHUP', stop);
  try {
    const [code] = await once(ssh, 'exit');
    return code ?? EXIT.interrupted;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    throw new Failure('not-found', 'There is no "ssh" on the PATH; install OpenSSH’s client.');
  } finally {
    signal.removeEventListener('abort', stop);
    process.off('SIGHUP', stop);
  }
}
