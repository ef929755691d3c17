import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { uidFor } from '../../../../src/drivers/agent/account-maker.ts';
import { exemptionsOf, isExempt } from '../../../../src/drivers/agent/accounts.ts';
import { pamLines, sshdLines } from '../../../../src/drivers/agent/install/logins.ts';
import { unitText } from '../../../../src/drivers/agent/install/service.ts';
import {
  environmentFile,
  variablesIn,
  withBlock,
  withoutBlock,
} from '../../../../src/terminal/system-change.ts';
import { ROOT } from '../../../support/processes.ts';

const settingsIn = (text: string) => text.split('\n').filter((line) => /^\s*[^#\s]/.test(line));

test.each([
  ['leasehold-agent.service', unitText('/usr/bin/env leasehold')],
  ['sshd_config.example', sshdLines('.ssh/authorized_keys .ssh/authorized_keys2').join('\n')],
  ['pam_sshd.example', pamLines(exemptionsOf()).join('\n')],
])('deploy/%s says what the install writes', (name, written) => {
  expect(settingsIn(readFileSync(`${ROOT}deploy/${name}`, 'utf8'))).toEqual(settingsIn(written));
});

test('each test for PAM jumps to the line after the refusal, however many there are', () => {
  const lines = pamLines(exemptionsOf(['ops'], ['domain admins']));
  const targets = lines.flatMap((line, index) =>
    (/success=(\d+)/.exec(line) ?? []).slice(1).map((n) => index + +n + 1),
  );
  expect(targets).toEqual(Array(7).fill(lines.length));
  expect(lines[3]).toMatch(/ingroup \[domain admins\]$/);
  expect(() => pamLines(exemptionsOf(['a#b']))).toThrow('PAM cannot name');
});

test.each([999, 1000, 61_183, 61_184, 65_535, 65_536])(
  'PAM and the agent agree on whether uid %i is exempt',
  async (uid) => {
    const exemptions = { agentUid: 0, users: [], groups: [] };
    const holds = { '<': (n) => uid < n, '<=': (n) => uid <= n, '>=': (n) => uid >= n };
    const passes = pamLines(exemptions)
      .map((line) => [...line.matchAll(/ uid (\S+) (\d+)/g)])
      .some((tests) => tests.length > 0 && tests.every(([, sign, n]) => holds[sign!](Number(n))));
    expect(passes).toBe(await isExempt(exemptions, uid));
  },
);

test.each(['', 'a\n', '#%PAM-1.0\na\r\nb\r\n'])(
  'our lines come out of %j again, and go in only once',
  (text) => {
    for (const place of ['first', 'last'] as const) {
      const changed = withBlock(withBlock(text, ['old'], place), ['new'], place);
      expect([changed, withoutBlock(changed)]).toEqual([withBlock(text, ['new'], place), text]);
    }
  },
);

test('settings are read back as they were written', () => {
  const variables = { A: 'plain', B: '--label a=$b\\ "c" `d`', C: '' };
  expect(variablesIn(environmentFile(variables))).toEqual(variables);
});

test('a login keeps the uid that files on shared disks carry', () => {
  expect(uidFor('ada')).toBe(2_027_985_789);
});
