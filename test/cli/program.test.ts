import type { Command } from 'commander';
import { expect, it } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import type { Terminal } from '../../src/terminal/terminal.ts';
import { openCli } from './harness.ts';

function pathsUnder(parent: Command): string[][] {
  return parent.commands
    .filter((command) => command.name() !== 'help')
    .flatMap((command) => [
      [command.name()],
      ...pathsUnder(command).map((path) => [command.name(), ...path]),
    ]);
}

it('gives every command help with examples', async () => {
  const { text } = await openCli();
  const paths = pathsUnder(buildProgram({} as Terminal));
  expect(paths).toContainEqual(['leases', 'extend']);
  for (const path of paths) {
    expect(await text([...path, '--help'])).toMatch(new RegExp(`Examples:[^]*leasehold ${path.join(' ')}`));
    expect(await text(['help', ...path])).toBe(await text([...path, '--help']));
  }
});

it('takes --json before or after the command', async () => {
  const { text } = await openCli();
  for (const line of ['--json leases list', 'leases --json list', 'leases list --json']) {
    expect(JSON.parse(await text(line))).toEqual({ items: [] });
  }
});

it.each([
  ['leases show nothing', 4, 'not-found'],
  ['book -f 1h', 5, 'no-capacity'],
  ['book --nonsense', 2, 'invalid-request'],
  ['book --for soon', 2, 'invalid-request'],
])('reports the failure of `%s` as JSON', async (line, exitCode, code) => {
  const { run } = await openCli();
  for (const full of [`--json ${line}`, `${line} --json`]) {
    const result = await run(full);
    expect([result.code, result.out]).toEqual([exitCode, '']);
    expect(JSON.parse(result.err)).toMatchObject({ code, detail: expect.any(String) });
  }
});
