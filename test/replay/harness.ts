import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { buildProgram, runProgram } from '../../src/cli/program.ts';
import { addReplayCommand } from '../../src/replay/command.ts';
import { processTerminal, type Terminal } from '../../src/terminal/terminal.ts';
import { argvOf } from '../cli/harness.ts';
import { scratchFolder } from '../support/scratch.ts';

const PROCESS = processTerminal();

/** An SWF line. */
export function swf({ submit = 0, run, hosts = 1, requested = run, group = -1 }: Record<string, number>) {
  return `1 ${submit} -1 ${run} -1 -1 -1 ${hosts} ${requested} -1 1 -1 ${group} -1 -1 -1 -1 -1\n`;
}

/** An LWF line. */
export function lwf({ submit = 0, start, duration, real = duration, hosts = 1 }: Record<string, number>) {
  return `${submit} ${start} ${duration} ${real} ${hosts} 1 1024 0 'NONE.img' 600\n`;
}

/** Runs the command in process. Each text is saved, and given to the flag that it stands under. */
export async function runReplay(
  flags: string,
  files: Record<string, string | string[]> = {},
  overrides: Partial<Terminal> = {},
) {
  const folder = scratchFolder();
  const fileFlags = Object.entries(files).flatMap(([flag, texts]) =>
    [texts].flat().flatMap((text, index) => {
      const path = join(folder, `${flag}${index}`);
      writeFileSync(path, text);
      return [`--${flag}`, path];
    }),
  );
  const [out, err]: [string[], string[]] = [[], []];
  const terminal = {
    ...PROCESS,
    out: (text) => void out.push(text),
    err: (text) => void err.push(text),
    interactive: false,
    ...overrides,
  };
  const program = buildProgram(terminal);
  addReplayCommand(program, terminal);
  const code = await runProgram(program, ['replay', ...argvOf(flags), ...fileFlags]);
  return { code, out: out.join('\n'), err: err.join('\n').replaceAll(`${folder}/`, '') };
}

export async function resultsOf(
  flags: string,
  files: Record<string, string | string[]>,
  overrides?: Partial<Terminal>,
) {
  const { code, out, err } = await runReplay(`${flags} --json`, files, overrides);
  expect(code, err).toBe(0);
  return JSON.parse(out);
}
