import { describe, expect, it } from 'vitest';
import { browserSession } from '../../src/client/sign-in.ts';
import { readLogin, saveLogin } from '../../src/terminal/saved-login.ts';
import { LEASEHOLD, run, startProcess } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';

async function startDemo(home: string) {
  const place = { cwd: home, env: { HOME: home } };
  const demo = await forThisTest(startProcess([...LEASEHOLD, 'demo', '--port', '0', '--json'], place));
  await demo.logged(/Loan: Job sweep/);
  for (const command of (await demo.logged(/"Listening"/)).commands) {
    expect({ command, ...(await run(['sh', '-c', command], place)) }).toMatchObject({ command, code: 0 });
  }
  const [, secret] = (await demo.logged(/"Listening"/)).link.split('#');
  const holder = await browserSession({ url: demo.url }).holderOfLink(secret);
  expect(holder).toMatchObject({ user: 'demo', admin: true });
  return demo;
}

describe('the demo', () => {
  it('tells its story and suggests commands that work, also on a second start beside another login', async () => {
    const home = scratchFolder();
    const first = await startDemo(home);
    await first.logged(/Reclaim: Job sweep/);
    await first.logged(/Activation: Lease pretrain/);
    expect(await first.stop('SIGINT')).toBe(0);

    const other = { url: first.url, token: 'for-another-server' };
    await saveLogin({ HOME: home }, other);
    await startDemo(home);
    expect(await readLogin({ HOME: home })).toEqual(other);
  });
});
