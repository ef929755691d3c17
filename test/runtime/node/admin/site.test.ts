import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, it, vi } from 'vitest';
import { siteToBackUp, siteToCheck, siteToRestore } from '../../../../src/runtime/node/admin/site.ts';
import type { Storage } from '../../../../src/runtime/node/database/open.ts';
import { dataDirOption } from '../../../../src/runtime/node/options.ts';
import { saveLogin } from '../../../../src/terminal/saved-login.ts';
import type { Terminal } from '../../../../src/terminal/terminal.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const LOGINS = {
  remote: 'https://saved.example',
  running: 'http://127.0.0.1:1',
  stopped: 'http://127.0.0.1:2',
};
const VARIABLES = {
  DATABASE_URL: 'postgres://db/site',
  LEASEHOLD_DATA_DIR: '/variable',
  LEASEHOLD_URL: 'https://variable.example',
};

const CHOOSERS = [
  siteToCheck,
  siteToBackUp,
  (terminal, command) => siteToRestore(terminal, command, false),
  (terminal, command) => siteToRestore(terminal, command, true),
];

/** Which of the things given each command takes. A "!" means that it also says what it passed over. */
async function choices(given: string[]) {
  const HOME = scratchFolder();
  const folder = join(HOME, '.local/share/leasehold');
  const variables = Object.entries(VARIABLES).filter(([name]) => given.includes(name));
  const env: Record<string, string> = { HOME, LEASEHOLD_TOKEN: 'secret', ...Object.fromEntries(variables) };
  const login = given.find((name) => name in LOGINS);
  if (login) await saveLogin(env, { url: LOGINS[login], token: 'secret' });
  if (given.includes('default')) mkdirSync(join(folder, 'database'), { recursive: true });
  vi.stubEnv('LEASEHOLD_DATA_DIR', env.LEASEHOLD_DATA_DIR);
  const command = new Command()
    .addOption(dataDirOption(env))
    .parse(given.includes('flag') ? ['--data-dir', '/flag'] : [], { from: 'user' });
  const fetch = async (url) =>
    url.startsWith(LOGINS.running) ? new Response() : Promise.reject(new Error());
  const places = Object.entries({ ...LOGINS, ...VARIABLES, flag: '/flag', default: folder });

  return Promise.all(
    CHOOSERS.map(async (choose) => {
      let mark = '';
      const err = () => (mark = '!');
      return choose({ env, fetch, err } as unknown as Terminal, command).then(
        (site) => places.find(([, place]) => place === (site.url ?? (site as Storage).dataDir))![0] + mark,
        ({ code }) => code,
      );
    }),
  );
}

it.each([
  // Given, then check, backup, restore and restore --replace.
  ['nothing', 'default default default default'],
  ['flag LEASEHOLD_DATA_DIR LEASEHOLD_URL running', 'flag flag flag flag'],
  ['LEASEHOLD_DATA_DIR running', 'LEASEHOLD_DATA_DIR '.repeat(4)],
  ['DATABASE_URL LEASEHOLD_DATA_DIR remote default', 'DATABASE_URL '.repeat(4)],
  ['DATABASE_URL flag', 'DATABASE_URL! invalid-request invalid-request invalid-request'],
  ['DATABASE_URL LEASEHOLD_URL', 'DATABASE_URL! DATABASE_URL! DATABASE_URL! invalid-request'],
  ['LEASEHOLD_URL remote default', 'LEASEHOLD_URL LEASEHOLD_URL invalid-request invalid-request'],
  ['remote', 'remote remote default conflict'],
  ['remote default', 'default! remote default conflict'],
  ['running default', 'running running default conflict'],
  ['stopped default', 'default! unavailable default default'],
  ['stopped', 'stopped stopped default conflict'],
])('given %s, the commands take %s', async (given, taken) => {
  expect(await choices(given.split(' '))).toEqual(taken.trim().split(' '));
});
