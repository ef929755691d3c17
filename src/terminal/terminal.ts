import { existsSync, realpathSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * Everything that a command reads from its process or writes to it. Tests pass their own, and so run commands
 * in process.
 */
export interface Terminal {
  /** Writes text and a line break to standard output, which carries a command's answer. */
  out(text: string): void;
  /** Writes text and a line break to standard error, which carries errors, warnings and hints. */
  err(text: string): void;
  /** Writes to standard output, and adds nothing. */
  write(text: string): void;
  /** Whether standard output is a screen, which would obey control characters. */
  readonly isScreen: boolean;
  currentFolder(): string;
  readonly env: Environment;
  /** Returns the time in seconds since 1970. */
  now(): number;
  /** The person's zone, from TZ or the system. */
  readonly timeZone: string;
  /** The width of the screen, in columns. */
  readonly width: number;
  /** Whether a person is there to answer questions. */
  readonly interactive: boolean;
  ask(question: string, options?: { readonly secret?: boolean }): Promise<string>;
  /** Reads all of standard input as text. */
  readInput(): Promise<string>;
  /** Yields the bytes of standard input, for a file whose encoding is not known. */
  inputBytes(): AsyncIterable<Uint8Array>;
  sleep(seconds: number): Promise<void>;
  readonly fetch: typeof fetch;
  /** Aborts once nobody reads the output any more. */
  readonly closed: AbortSignal;
  /** From this call on, Ctrl-C and SIGTERM abort the signal instead of ending the process. */
  catchInterrupt(): AbortSignal;
}

const DEFAULT_WIDTH = 100;

export function processTerminal(): Terminal {
  const { stdin, stdout, stderr, env } = process;
  const closing = new AbortController();
  stdout.on('error', (error) => {
    ignoreClosedPipe(error);
    closing.abort();
  });
  stderr.on('error', ignoreClosedPipe);
  return {
    out: (line) => void stdout.write(`${line}\n`),
    err: (line) => void stderr.write(`${line}\n`),
    write: (text) => void stdout.write(text),
    isScreen: Boolean(stdout.isTTY),
    currentFolder: () => process.cwd(),
    env,
    now: () => Math.floor(Date.now() / 1000),
    timeZone: systemTimeZone() ?? zoneNamedBy(env.TZ || 'UTC'),
    width: stdout.columns || Number(env.COLUMNS) || DEFAULT_WIDTH,
    get interactive() {
      return Boolean(stdin.isTTY && stderr.isTTY);
    },
    ask: (question, options) => ask(question, options?.secret ?? false),
    readInput: () => text(stdin),
    inputBytes: () => stdin,
    sleep: (seconds) => setTimeout(seconds * 1000),
    fetch: (input, init) => fetch(input, init),
    closed: closing.signal,
    catchInterrupt,
  };
}

function catchInterrupt(): AbortSignal {
  const interrupting = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupting.abort());
  return interrupting.signal;
}

function systemTimeZone(): string | undefined {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return timeZone === 'Etc/Unknown' ? undefined : timeZone;
}

/**
 * Returns the zone for a TZ that Intl cannot read. A file such as `:/etc/localtime` gives the zone that it
 * links to. A misspelling is returned as it is, so that the error can quote it.
 */
function zoneNamedBy(setting: string): string {
  const path = setting.replace(/^:/, '');
  if (!path.startsWith('/') || !existsSync(path)) return path;
  return /zoneinfo\/(?:posix\/)?(.+)$/.exec(realpathSync(path))?.[1] ?? path;
}

function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}

async function ask(question: string, secret: boolean): Promise<string> {
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  // Ctrl-C and Ctrl-D close the prompt, which counts as an empty answer.
  const closed = new Promise<null>((resolve) => lines.once('close', () => resolve(null)));
  if (secret) process.stderr.write(`${question} `);
  const answer = await Promise.race([lines.question(`${question} `).catch(() => null), closed]);
  lines.close();
  if (secret || answer === null) process.stderr.write('\n');
  return answer?.trim() ?? '';
}
