import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loginPath } from '../../../src/terminal/saved-login.ts';
import { ADMIN_TOKEN, APP_URL } from '../../support/app.ts';
import { openCli } from '../harness.ts';

async function loggedIn() {
  const cli = await openCli();
  await cli.text(`login ${APP_URL}/api/v1/`, { env: {}, input: `${ADMIN_TOKEN}\r\n` });
  return { ...cli, path: loginPath({ HOME: cli.home }) };
}

describe('a saved login', () => {
  it('is private to its owner, and serves until logout', async () => {
    const { text, run, path } = await loggedIn();
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(await text('whoami', { env: {} })).toContain('administrator');
    await text('logout', { env: {} });
    expect(existsSync(path)).toBe(false);
    expect(await run('whoami', { env: {} })).toMatchObject({
      code: 3,
      err: expect.stringContaining('leasehold login'),
    });
  });

  it('is not replaced by a token that the server refuses', async () => {
    const { text, run } = await loggedIn();
    expect(await run('login --token wrong', { env: {} })).toMatchObject({ code: 3 });
    expect(await text('whoami', { env: {} })).toContain('administrator');
  });

  it('gives way to the environment', async () => {
    const { text, program } = await loggedIn();
    const env = { LEASEHOLD_TOKEN: (await program('vision')).token };
    expect(await text('whoami', { env })).toContain('member of vision');
  });

  it('never sends its token to another server', async () => {
    const { run, fetch } = await loggedIn();
    let calls = 0;
    const counting: typeof fetch = (url, init) => {
      calls++;
      return fetch(url, init);
    };
    const { code, err } = await run('whoami', {
      env: { LEASEHOLD_URL: 'http://other.test' },
      fetch: counting,
    });
    expect([code, calls]).toEqual([3, 0]);
    expect(err).toContain(`the saved login is for ${APP_URL}`);
  });

  it('is reported, without its secret, when damaged', async () => {
    const { run, path } = await loggedIn();
    writeFileSync(path, '{"token": secret');
    const { code, err } = await run('whoami', { env: {} });
    expect(code).toBe(3);
    expect(err).toContain(path);
    expect(err).not.toContain('secret');
  });
});

it('keeps a login for each site, and opens the file of one login', async () => {
  const { run, text, json, home, person } = await openCli();
  const ada = await person('ada', { vision: 'member' });
  const path = loginPath({ HOME: home });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify({ url: 'http://old.test', token: ADMIN_TOKEN }));
  const saved = { env: {} };
  await text(`login ${APP_URL} --name lab --token ${ada.token}`, saved);
  expect(await text('profiles', saved)).toMatch(/old.test +http:\/\/old.test\nlab \(current\)/);
  expect(await json('whoami', saved)).toMatchObject({ url: APP_URL, user: 'ada' });
  for (const env of [{ LEASEHOLD_PROFILE: 'old.test' }, { LEASEHOLD_URL: 'http://old.test' }])
    expect(await json('whoami', { env })).toMatchObject({ url: 'http://old.test', admin: true });
  expect((await run('whoami', { env: { LEASEHOLD_PROFILE: 'lba' } })).err).toContain(
    'Choose from old.test, lab',
  );

  await text('logout', saved);
  expect((await run('whoami', saved)).err).toContain('No login is chosen');
  await text('profiles use old.test', saved);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ url: 'http://old.test', token: ADMIN_TOKEN });
});
