import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import postgres from 'postgres';
import { freePort } from './ports.ts';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';
const INIT = '-U postgres -A trust -E UTF8 --no-locale --no-sync'.split(' ');
const COPY = '-h 127.0.0.1 -U postgres --write-recovery-conf --checkpoint fast --no-sync'.split(' ');
const isRoot = process.getuid?.() === 0;
const execute = promisify(execFile);

/** Debian keeps the server's programs off the PATH. The oldest version is the one to prove. */
export function programPath(name: string) {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS).sort() : [];
  return versions.map((version) => join(DEBIAN_VERSIONS, version, 'bin', name)).find(existsSync) ?? name;
}

async function runProgram(name: string, args: string[]) {
  const command = [...(isRoot ? ['runuser', '-u', 'postgres', '--'] : []), programPath(name), ...args];
  try {
    await execute(command[0], command.slice(1), { cwd: tmpdir() });
  } catch (cause) {
    throw new Error(`${name} failed; these tests need PostgreSQL 15 or later installed`, { cause });
  }
}

/** Starts a real PostgreSQL, with fsync on, on loopback and in a scratch folder. It may be another's standby. */
export async function startPostgres(options: { port?: number; standbyOf?: { port: number } } = {}) {
  const { standbyOf, port = await freePort() } = options;
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-postgres-'));
  const data = join(folder, 'data');
  const urlOf = (name: string) => `postgres://postgres@127.0.0.1:${port}/${name}`;
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''`;
  // pg_ctl signals the process id in the data folder, and no other.
  const control = (...args: string[]) => runProgram('pg_ctl', ['-D', data, '-w', ...args]);
  const log = join(folder, 'log');
  const start = () =>
    control('-l', log, '-o', settings, 'start').catch((cause) => {
      throw new Error(`PostgreSQL did not start:\n${readFileSync(log, 'utf8').slice(-2000)}`, { cause });
    });
  const crash = () => control('-m', 'immediate', 'stop');
  let databases = 0;

  if (isRoot) await execute('chown', ['postgres', folder]);
  if (standbyOf) await runProgram('pg_basebackup', ['-D', data, '-p', `${standbyOf.port}`, ...COPY]);
  else await runProgram('initdb', ['-D', data, ...INIT]);
  await start();

  return {
    port,
    /** Stops the server without a checkpoint; `start` brings it back. */
    crash,
    start,
    promote: () => control('promote'),
    /** Stops every process of the server where it stands, until the returned function is called. */
    freeze() {
      const postmaster = Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'), 10);
      process.kill(postmaster, 'SIGSTOP');
      const children = readFileSync(`/proc/${postmaster}/task/${postmaster}/children`, 'utf8');
      const pids = (children.match(/\d+/g) ?? []).map(Number);
      for (const pid of pids) process.kill(pid, 'SIGSTOP');
      return () => {
        for (const pid of [...pids, postmaster]) process.kill(pid, 'SIGCONT');
      };
    },
    /** Makes an empty database, not yet migrated, and returns its URL. */
    async createDatabase() {
      const name = `test_${++databases}`;
      const client = postgres(urlOf('postgres'), { max: 1 });
      await client.unsafe(`create database ${name}`).finally(() => client.end());
      return urlOf(name);
    },
    async stop() {
      if (existsSync(join(data, 'postmaster.pid'))) await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
