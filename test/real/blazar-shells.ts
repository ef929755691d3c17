import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { PYTHON } from '../support/keystone.ts';
import { scratchFolder } from '../support/scratch.ts';

type Program = 'blazar' | 'openstack';

/** The real clients, logged in through these OS_ variables and no others. */
export function openShells(env: Record<string, string>) {
  const home = scratchFolder();
  const python = spawn(PYTHON, [fileURLToPath(new URL('blazar-shells.py', import.meta.url))], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void python.kill());
  const answers = createInterface({ input: python.stdout })[Symbol.asyncIterator]();

  async function run(...argv: string[]): Promise<{ code: number; out: string; err: string }> {
    python.stdin.write(`${JSON.stringify(argv)}\n`);
    return JSON.parse((await answers.next()).value);
  }

  /** What a command prints, given that it succeeds. */
  async function text(...argv: string[]) {
    const { code, out, err } = await run(...argv);
    expect(code, `${argv.join(' ')}\n${out}${err}`).toBe(0);
    return out;
  }

  return { run, text };
}

/** Runs one client's commands by the names that `blazar` gives them, and knows which it has not run yet. */
export async function commandsOf(shells: ReturnType<typeof openShells>, program: Program) {
  const untried = new Set<string>(JSON.parse(await shells.text('commands'))[program]);

  function argv(name: string, args: string[]) {
    const words =
      program === 'blazar' ? [name] : ['reservation', ...name.replace('update', 'set').split('-')];
    untried.delete(words.join(' '));
    return [program, ...words, ...args];
  }

  return {
    untried,
    run: (name: string, ...args: string[]) => shells.run(...argv(name, args)),
    text: (name: string, ...args: string[]) => shells.text(...argv(name, args)),
    /** What creates something prints a line before its JSON. */
    json: async (name: string, ...args: string[]) =>
      JSON.parse((await shells.text(...argv(name, ['-f', 'json', ...args]))).replace(/^Created .*\n/, '')),
  };
}
