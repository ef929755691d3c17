import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hashSecret } from '../../../src/api/secrets.ts';
import { ensureAdmin, followPort } from '../../../src/runtime/node/first-admin.ts';
import { identify } from '../../../src/scheduler/access/callers.ts';
import { loginPath, readLogin, saveLogin } from '../../../src/terminal/saved-login.ts';
import { openTestLedger, recordingLogger } from '../../support/ledger.ts';
import { scratchFolder } from '../../support/scratch.ts';

const URL = 'http://127.0.0.1:8080';
const OTHER = { url: 'https://leasehold.example.org', token: 'for-another-server' };

async function newSite() {
  const { ledger, database } = await openTestLedger();
  const env = { HOME: scratchFolder() };
  const logger = recordingLogger();
  const start = () => ensureAdmin(ledger, URL, env, logger);
  const savedCaller = async () => {
    const { token } = (await readLogin(env))!;
    return ledger.read((view) => identify(view, hashSecret(token)));
  };
  return { ledger, database, env, logger, start, savedCaller };
}

describe('a first start', () => {
  it('saves an administrator’s login that only its owner can read, once', async () => {
    const { env, logger, start, savedCaller } = await newSite();
    await start();
    const login = await readLogin(env);
    expect(await savedCaller()).toMatchObject({ admin: true });
    expect(statSync(loginPath(env)).mode & 0o777).toBe(0o600);
    expect(JSON.stringify(logger.entries)).not.toContain(login!.token);
    await start();
    expect(await readLogin(env)).toEqual(login);
  });

  it('keeps a login for another server beside the new one', async () => {
    const { env, start } = await newSite();
    const folder = dirname(await saveLogin(env, OTHER));
    await start();
    const logins = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
    expect(logins).toEqual([{ url: URL, token: expect.any(String) }, OTHER]);
  });

  it('is repeated if it failed between saving the login and storing the token', async () => {
    const { database, env, start, savedCaller } = await newSite();
    await database.query('alter table tokens add constraint refuse_all check (false)');
    await expect(start()).rejects.toThrow();
    await database.query('alter table tokens drop constraint refuse_all');
    expect(await readLogin(env)).not.toBeNull();
    await start();
    expect(await savedCaller()).toMatchObject({ admin: true });
  });

  it('makes no administrator whose login cannot be saved', async () => {
    const { ledger, env, start } = await newSite();
    writeFileSync(join(env.HOME, '.config'), 'not a folder');
    await expect(start()).rejects.toThrow(/LEASEHOLD_ADMIN_TOKEN/);
    expect(await ledger.read(({ state }) => state.records.tokens.size)).toBe(0);
  });
});

describe('a start on another port', () => {
  it('moves its own login, and no other', async () => {
    const { ledger, env, logger, start } = await newSite();
    await start();
    await followPort(ledger, 'http://127.0.0.1:9000', env, logger);
    expect(await readLogin(env)).toMatchObject({ url: 'http://127.0.0.1:9000' });
    await saveLogin(env, { ...OTHER, url: URL });
    await followPort(ledger, 'http://127.0.0.1:9000', env, logger);
    expect(await readLogin(env)).toMatchObject({ url: URL });
  });
});
