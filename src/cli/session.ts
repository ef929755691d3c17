import type { Command } from 'commander';
import type { Client } from '../client/client.ts';
import { createClient, LeaseholdError, UnreachableError } from '../client/index.ts';
import { explained } from './explain.ts';
import { Failure } from './failure.ts';
import { reading } from './flags/values.ts';
import { type Printer, printerFor } from './output/print.ts';
import { Sender } from './retry.ts';
import { findLogin, type Login } from './saved-login.ts';
import type { Terminal } from './terminal.ts';
import { Clock } from './time/clock.ts';

/** What a command that talks to a server works with. */
export interface Session extends Printer {
  readonly terminal: Terminal;
  readonly command: Command;
  readonly url: string;
  readonly client: Client;
  readonly clock: Clock;
}

/** Makes a command's action. `run` gets a session, then the command's arguments, then its flags. */
export function withSession<Args extends unknown[]>(
  terminal: Terminal,
  run: (session: Session, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    await inSession(terminal, this, await findLogin(terminal.env), (session) => run(session, ...args));
  };
}

/** Runs `work` against one server, and turns the client's errors into failures of `command`. */
export async function inSession<T>(
  terminal: Terminal,
  command: Command,
  login: Login,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const clock = clockFor(terminal, command);
  const sender = new Sender(terminal);
  try {
    const client = createClient({ ...login, fetch: sender.fetch });
    return await work({ ...printerFor(terminal, command), terminal, command, url: login.url, client, clock });
  } catch (error) {
    const isUnavailable =
      error instanceof UnreachableError || (error instanceof LeaseholdError && error.code === 'unavailable');
    if (isUnavailable) {
      const doubt = sender.isInDoubt
        ? '\nThe change may have been made all the same: look before you repeat it.'
        : '';
      throw new Failure('unavailable', error.message + doubt);
    }
    throw error instanceof LeaseholdError ? explained(error.problem, command, clock) : error;
  }
}

function clockFor(terminal: Terminal, command: Command): Clock {
  const chosen: string | undefined = command.optsWithGlobals().timeZone;
  return reading(chosen ? '--time-zone' : 'TZ', () => new Clock(terminal.now(), chosen ?? terminal.timeZone));
}
