import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Client } from '../../client/client.ts';
import { createClient, LeaseholdError, UnreachableError } from '../../client/index.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { findLogin } from '../../terminal/saved-login.ts';
import type { Environment, Terminal } from '../../terminal/terminal.ts';
import { escapeControls } from '../../terminal/text.ts';
import type { Backend, Log } from './backend.ts';
import { DEFAULT_RESYNC_SECONDS, type DriverFlags } from './flags.ts';
import { CALL_TIMEOUT_MS } from './mirror.ts';
import { runDriver } from './run.ts';

/** What a back end is given when it is created. */
export interface DriverContext {
  readonly client: Client;
  readonly stateDir: string;
  readonly isDryRun: boolean;
  readonly log: Log;
}

/** Returns the state folder. Under systemd, `STATE_DIRECTORY` names it. */
export function stateDirOf(env: Environment, kind: string, chosen: string | undefined): string {
  const home = env.XDG_STATE_HOME || join(env.HOME || homedir(), '.local', 'state');
  return resolve(chosen ?? (env.STATE_DIRECTORY || join(home, 'leasehold', kind)));
}

export function logTo(terminal: Terminal, { json, dryRun }: DriverFlags): Log {
  return (level, message) => {
    const time = new Date().toISOString();
    const line = dryRun && level === 'info' ? message : `${time} ${level.padEnd(5)} ${message}`;
    terminal.out(json ? JSON.stringify({ time, level, message }) : escapeControls(line));
  };
}

/** Adds a timeout to every call that has none, except the event stream, so that a silent server counts as unreachable. */
function withTimeout(send: typeof fetch): typeof fetch {
  return (input, init) => {
    const isStream = new Headers(init?.headers).get('accept') === 'text/event-stream';
    return send(
      input,
      isStream ? init : { ...init, signal: init?.signal ?? AbortSignal.timeout(CALL_TIMEOUT_MS) },
    );
  };
}

/** Runs a driver as a command, until SIGTERM or SIGINT. `kind` names its default state folder. */
export async function serveDriver(
  terminal: Terminal,
  kind: string,
  flags: DriverFlags,
  createBackend: (context: DriverContext) => Backend | Promise<Backend>,
): Promise<void> {
  const { resync = DEFAULT_RESYNC_SECONDS, dryRun: isDryRun = false } = flags;
  if (resync < 1) throw usageFailure('--resync: it must be at least one second');
  const client = createClient({ ...(await findLogin(terminal.env)), fetch: withTimeout(terminal.fetch) });
  const context = {
    client,
    isDryRun,
    stateDir: stateDirOf(terminal.env, kind, flags.stateDir),
    log: logTo(terminal, flags),
  };
  const backend = await createBackend(context);
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());
  const stateFile = join(context.stateDir, 'grants.json');
  try {
    await runDriver(
      { backend, stateFile, now: () => Date.now() / 1000, ...context },
      resync,
      stopping.signal,
    );
  } catch (error) {
    if (error instanceof UnreachableError) throw new Failure('unavailable', error.message);
    throw error instanceof LeaseholdError ? new Failure(error.code, error.detail) : error;
  }
}
