import { expect, test } from 'vitest';
import { bareKeys } from '../../../../src/drivers/agent/access/gate.ts';
import { isExempt } from '../../../../src/drivers/agent/accounts.ts';

test.each([
  ['loses its comment', 'ssh-ed25519 AAAA+/= ada@laptop', ['ssh-ed25519 AAAA+/=']],
  ['may be a security key', 'sk-ssh-ed25519@openssh.com AAAA', ['sk-ssh-ed25519@openssh.com AAAA']],
  ['brings no second line', 'ssh-rsa AAAA x\ncommand="id" ssh-rsa BBBB', ['ssh-rsa AAAA']],
  ['is dropped if it has options', 'cert-authority ssh-rsa AAAA', []],
  ['is dropped if options pose as its type', 'ssh-rsa,command="id" ssh-rsa AAAA', []],
  ['is dropped if it is broken across lines', 'ssh-rsa\nAAAA', []],
])('a key %s', (_, line, keys) => {
  expect(bareKeys([line])).toEqual(keys);
});

test.each([
  ['root is', 0, true],
  ['a system account is', 999, true],
  ['nobody is', 65_534, true],
  ['the agent’s own account is', 4000, true],
  ['a person is not', 1000, false],
  ['a person from a directory is not', 1_200_345, false],
])('%s exempt', async (_, uid, expected) => {
  expect(await isExempt({ agentUid: 4000, users: [], groups: [] }, uid)).toBe(expected);
});
