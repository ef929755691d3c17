import { type Command, Option } from 'commander';
import type { Client } from '../client/client.ts';
import { collect, type PostOptions } from '../client/index.ts';
import { type Clock, clockFor } from '../terminal/clock.ts';
import { withClient } from '../terminal/connection.ts';
import { Failure } from '../terminal/failure.ts';
import { type Column, type Printer, printerFor, table } from '../terminal/output.ts';
import { findLogin, type Login } from '../terminal/saved-login.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { escapeControls } from '../terminal/text.ts';
import { explainRefusal } from './refusals.ts';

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
    (problem) => explainRefusal(problem, command, clock),
  );
}

export interface ConfirmFlags {
  readonly yes?: boolean;
}

export function yesFlag(): Option {
  return new Option('-y, --yes', 'do not ask first');
}

/** Asks a person to confirm something that cannot be undone. A script is not asked. */
export async function confirm(
  { terminal, json }: Session,
  flags: ConfirmFlags,
  question: string,
): Promise<void> {
  if (flags.yes || json || !terminal.interactive) return;
  if (/^y(es)?$/i.test(await terminal.ask(`${escapeControls(question)} [y/N]`))) return;
  throw new Failure('conflict', 'Nothing was changed.');
}

/** Prints every page as one table, or `whenEmpty` as a hint. */
export async function printList<Item>(
  printer: Printer,
  listing: AsyncIterable<Item>,
  columnsFor: (items: readonly Item[]) => readonly Column<Item>[],
  whenEmpty: string,
): Promise<void> {
  const items = await collect(listing);
  if (items.length === 0 && !printer.json) printer.hint(whenEmpty);
  else printer.print({ items }, () => table(items, columnsFor(items)));
}

/**
 * Creates an object whose secret is shown only once. The reply to a repeated request lacks the secret, and nobody
 * could use that object, so it is deleted and created again.
 */
export async function createWithSecret<Request, Created extends { readonly id: string }>(
  objects: { create(request: Request): Promise<Created>; delete(id: string): Promise<unknown> },
  request: NoInfer<Request>,
  secretField: keyof Created,
): Promise<Created> {
  for (;;) {
    const created = await objects.create(request);
    if (created[secretField] !== undefined) return created;
    await objects.delete(created.id);
  }
}

export interface Created<Item> {
  readonly item: Item;
  /** Whether the idempotency key had already made the item. */
  readonly isRepeat: boolean;
}

/**
 * Creates a lease, series or job. A key that was used before gets the reply of that time, so the item is then
 * read again.
 */
export async function createOnce<Request, Item extends { readonly id: string }>(
  items: { create(request: Request, options: PostOptions): Promise<Item>; get(id: string): Promise<Item> },
  request: NoInfer<Request>,
  idempotencyKey: string | undefined,
): Promise<Created<Item>> {
  let isRepeat = false;
  const onRepeat = (): void => {
    // Without a key of the user's, a repeat is only this command's own retry after a lost reply.
    isRepeat = idempotencyKey !== undefined;
  };
  const item = await items.create(request, { idempotencyKey, onRepeat });
  return { item: isRepeat ? await items.get(item.id) : item, isRepeat };
}
