import type { Command } from 'commander';
import type { Client } from '../client/client.ts';
import { type Clock, clockFor } from '../terminal/clock.ts';
import { withClient } from '../terminal/connection.ts';
import { type Printer, printerFor } from '../terminal/output.ts';
import { findLogin, type Login } from '../terminal/saved-login.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { explained } from './explain.ts';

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
  const session = { ...printerFor(terminal, command), terminal, command, url: login.url, clock };
  return withClient(
    terminal,
    command,
    login,
    (client) => work({ ...session, client }),
    (problem) => explained(problem, command, clock),
  );
}
