import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { readConsole, userDataOf } from '../../../src/drivers/openstack/hypervisors/job-server.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** Runs a job's script as cloud-init would, with a file for the console and a word in place of the shutdown. */
function runInShell(fields: object) {
  const folder = scratchFolder();
  const config = load(
    userDataOf({ job: 'j1', copy: 1, copies: ['a', 'b'], sshKeys: [], workdir: folder, ...fields }),
  ).write_files;
  const [env, script] = config.map(({ content }) => Buffer.from(content, 'base64').toString());
  writeFileSync(join(folder, 'env'), env);
  const local = script
    .replace('/dev/console', join(folder, 'console'))
    .replace('/etc/leasehold/env', join(folder, 'env'));
  expect(local).toMatch(/\npoweroff\n$/);
  execFileSync('/bin/sh', ['-c', local.replace(/poweroff\n$/, 'echo off')]);
  return readConsole(
    `[ 0.0] booting\n${readFileSync(join(folder, 'console'), 'utf8')}`.replaceAll('\n', '\r\n'),
  );
}

it('gives the command its words and variables as they are, and reads back its output and exit code', () => {
  const text = `it's "$HOME" \`id\`\n\\ !é`;
  const command = ['sh', '-c', 'printf "%s|%s|%s|%s" "$1" "$A" "$S" "$LEASEHOLD_RANK"; exit 3', '-', text];
  expect(runInShell({ command, env: { A: text }, secretEnv: { S: 's' } })).toEqual({
    output: `${text}|${text}|s|1`,
    exitCode: 3,
  });
});

it('runs one string in a shell, and fails without its folder', () => {
  expect(runInShell({ command: 'echo a | tr a b' })).toEqual({ output: 'b\n', exitCode: 0 });
  expect(runInShell({ command: 'true', workdir: '/no/such/folder' }).exitCode).toBeGreaterThan(0);
});

it('finds no exit code in a boot that was cut short, whatever an earlier boot printed', () => {
  const begin = 'leasehold: the command begins\n';
  expect(readConsole(`${begin}\nleasehold: the command ended with 0\n${begin}half`)).toEqual({
    output: 'half',
    exitCode: undefined,
  });
});
