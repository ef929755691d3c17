// What the install commands share: changing a machine's files and services as one step that can be undone.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, realpath, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { commandLine } from '../model/values/quoting.ts';
import { Failure, usageFailure } from './failure.ts';
import type { Printer } from './output.ts';

/** Programs are taken from the system's own folders, since sudo may have left out sbin. */
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Runs a program of the system, and returns its output. A failure carries what the program said. */
export async function runSystem(program: string, ...args: string[]): Promise<string> {
  try {
    const { stdout } = await promisify(execFile)(program, args, { env: { PATH: SYSTEM_PATH, LC_ALL: 'C' } });
    return stdout.trim();
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Error(`"${commandLine([program, ...args])}" failed: ${stderr?.trim() || message}`);
  }
}

export function succeeds(program: string, ...args: string[]): Promise<boolean> {
  return runSystem(program, ...args).then(
    () => true,
    () => false,
  );
}

export function hasProgram(name: string): boolean {
  return SYSTEM_PATH.split(':').some((folder) => existsSync(`${folder}/${name}`));
}

/** Refuses to go on unless this process is root on a machine that systemd runs. */
export function requireRootAndSystemd(withoutSystemd: string): void {
  if (!existsSync('/run/systemd/system'))
    throw usageFailure(`This machine does not run systemd; ${withoutSystemd}`);
  if (process.geteuid?.() !== 0) throw usageFailure('Only root can change this machine; run it with sudo');
}

/** Returns the path of the running Node, for a service to use. It refuses one that an account could replace. */
export async function systemNode(): Promise<string> {
  const { execPath } = process;
  if (/^\/(home|root|tmp)\//.test(execPath) || !/^[\w./+-]+$/.test(execPath))
    throw usageFailure(`A service cannot use the Node at ${execPath}; install Node under /usr or /opt`);
  // The link in a system folder outlasts an upgrade of Node that moves the program itself.
  for (const link of ['/usr/local/bin/node', '/usr/bin/node'])
    if ((await realpath(link).catch(() => null)) === execPath) return link;
  return execPath;
}

export async function textOf(path: string): Promise<string | null> {
  return readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return null;
    throw error;
  });
}

const BLOCK_START = '# Leasehold: start of the lines that its install wrote';
const BLOCK_END = '# Leasehold: end';
const BLOCK = new RegExp(`^${BLOCK_START}\\r?\\n[^]*?^${BLOCK_END}\\r?(?:\\n|$(?![^]))`, 'gm');

/** Returns the text of a file that belongs to the site, without the lines that `withBlock` added. */
export function withoutBlock(text: string): string {
  return text.replace(BLOCK, '');
}

/** Adds marked lines to a file that belongs to the site, in place of those that were added before. */
export function withBlock(text: string, lines: readonly string[], place: 'first' | 'last'): string {
  const own = withoutBlock(text);
  const block = `${[BLOCK_START, ...lines, BLOCK_END].join('\n')}\n`;
  if (place === 'last') return own + (own === '' || own.endsWith('\n') ? '' : '\n') + block;
  const [header = ''] = /^#%PAM.*\n/.exec(own) ?? [];
  return header + block + own.slice(header.length);
}

/** Replaces a file in one step, or removes it if `text` is null. */
async function replaceFile(path: string, text: string | null, mode: number): Promise<void> {
  if (text === null) return rm(path, { force: true });
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, text, { mode, flag: 'wx', flush: true });
    await chmod(draft, mode);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Makes changes, says each one, and undoes them all if a later step fails. A dry run only says them. */
export class SystemChange {
  readonly isDryRun: boolean;
  private readonly printer: Printer;
  private readonly steps: string[] = [];
  private readonly interrupting = new AbortController();
  private readonly undos: (() => Promise<unknown>)[] = [];

  constructor(printer: Printer, isDryRun: boolean) {
    this.printer = printer;
    this.isDryRun = isDryRun;
  }

  /** Runs `work`. If it throws, the changes so far are undone, last first. */
  async apply(work: () => Promise<void>): Promise<void> {
    // A connection that drops must not end the process between two changes.
    const ignore = (): void => {};
    const interrupt = (): void => this.interrupting.abort(new Error('It was interrupted.'));
    process.on('SIGHUP', ignore).on('SIGINT', interrupt).on('SIGTERM', interrupt);
    try {
      await work();
      this.stopIfInterrupted();
    } catch (error) {
      if (this.undos.length === 0) throw error;
      const left: string[] = [];
      for (const undo of this.undos.reverse()) await undo().catch(({ message }: Error) => left.push(message));
      const outcome =
        left.length === 0 ? 'Every change was undone.' : `These could not be undone:\n${left.join('\n')}`;
      throw new Failure(
        error instanceof Failure ? error.code : 'internal',
        `${(error as Error).message}\n${outcome}`,
      );
    } finally {
      process.off('SIGHUP', ignore).off('SIGINT', interrupt).off('SIGTERM', interrupt);
    }
  }

  /** Throws after Ctrl-C, so that the changes are undone. A step that waits must call it as it goes. */
  stopIfInterrupted(): void {
    this.interrupting.signal.throwIfAborted();
  }

  say(line: string): void {
    this.stopIfInterrupted();
    this.steps.push(line);
    if (!this.printer.json) this.printer.print({}, () => line);
  }

  /** Prints the last lines. Under --json it prints all the steps, with `fields`. */
  finish(lines: readonly string[], fields: object = {}): void {
    const last = this.isDryRun ? ['This was a dry run, so nothing was changed.'] : lines;
    this.printer.print({ dryRun: this.isDryRun, steps: this.steps, ...fields }, () => ['', ...last]);
  }

  /** Adds a step to the undoing. It runs after the undoing of every change that is made later. */
  onUndo(undo: () => Promise<unknown>): void {
    if (!this.isDryRun) this.undos.push(undo);
  }

  async run(program: string, ...args: string[]): Promise<void> {
    this.say(`${this.isDryRun ? 'would run' : 'run'}    ${commandLine([program, ...args])}`);
    if (!this.isDryRun) await runSystem(program, ...args);
  }

  /** Tests what was changed. `test` throws if it is wrong. */
  async check(what: string, test: () => Promise<unknown>): Promise<void> {
    if (!this.isDryRun) await test();
    this.say(this.isDryRun ? `would check  ${what}` : `ok     ${what}`);
  }

  /** Gives a file this text, or removes it for null. Returns whether that is a change. */
  async setFile(path: string, text: string | null, mode?: number): Promise<boolean> {
    const before = await textOf(path);
    if (before === text) return false;
    this.say(`${this.isDryRun ? 'would ' : ''}${text === null ? 'remove' : 'write '} ${path}`);
    if (this.isDryRun) return true;
    const target = before === null || text === null ? path : await realpath(path);
    const modeBefore = before === null ? 0o644 : (await stat(target)).mode & 0o7777;
    await this.makeFolder(dirname(target));
    await replaceFile(target, text, mode ?? modeBefore);
    this.onUndo(() => replaceFile(target, before, modeBefore));
    return true;
  }

  /** Changes a file of the site, if it exists. Returns whether that is a change. */
  async editFile(path: string, edit: (text: string) => string): Promise<boolean> {
    const before = await textOf(path);
    return before !== null && this.setFile(path, edit(before));
  }

  private async makeFolder(path: string): Promise<void> {
    if (existsSync(path)) return;
    await this.makeFolder(dirname(path));
    await mkdir(path);
    // Root's umask may be strict, and other accounts read these folders.
    await chmod(path, 0o755);
    this.onUndo(() => rmdir(path).catch(() => {}));
  }
}

export function unitFile(unit: string): string {
  return `/etc/systemd/system/${unit}`;
}

/** Writes a service's unit, and starts the service anew, now and at each boot. */
export async function startUnit(change: SystemChange, unit: string, text: string): Promise<void> {
  const isNew = !existsSync(unitFile(unit));
  await change.setFile(unitFile(unit), text);
  await change.run('systemctl', 'enable', '--quiet', '--no-reload', unit);
  if (isNew) change.onUndo(() => runSystem('systemctl', 'disable', '--quiet', '--now', '--no-reload', unit));
  await change.run('systemctl', 'daemon-reload');
  await change.run('systemctl', 'restart', unit);
}

/** Has systemd read the files that an undoing put back, and runs an earlier service as it was. */
export async function restoreUnit(unit: string): Promise<void> {
  await runSystem('systemctl', 'daemon-reload');
  if (await succeeds('systemctl', 'is-enabled', '--quiet', unit))
    await runSystem('systemctl', 'restart', unit);
}

/** Writes variables in the form that systemd's `EnvironmentFile` reads. */
export function environmentFile(variables: Readonly<Record<string, string | undefined>>): string {
  return Object.entries(variables)
    .flatMap(([name, value]) => {
      if (value === undefined) return [];
      return `${name}=${/^[\w.,:/@%+=-]*$/.test(value) ? value : `"${value.replace(/["\\`$]/g, '\\$&')}"`}\n`;
    })
    .join('');
}

/** Reads the variables of an `EnvironmentFile` whose values each take one line. */
export function variablesIn(text: string | null): Record<string, string> {
  const unquoted = (value: string): string =>
    /^"(.*)"$/.exec(value)?.[1]?.replace(/\\(["\\`$])/g, '$1') ?? /^'(.*)'$/.exec(value)?.[1] ?? value;
  return Object.fromEntries(
    [...(text ?? '').matchAll(/^\s*(\w+)\s*=(.*)$/gm)].map(([, name = '', value = '']) => [
      name,
      unquoted(value.trim()),
    ]),
  );
}
