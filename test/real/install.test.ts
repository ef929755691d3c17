import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { uidFor } from '../../src/drivers/agent/account-maker.ts';
import { listProcesses } from '../../src/drivers/agent/processes.ts';
import { freePort } from '../support/ports.ts';
import { ADMIN_TOKEN, LEASEHOLD, run, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';
import { openScratchHost } from './scratch-host.ts';

const SLICE = { start: 'now', duration: '1h', reservations: [{ resources: { cpu: 0.25 } }] };
const REFUSED = /^refused/;
const soon = (check) => vi.waitFor(check, { timeout: 40_000, interval: 200 });

async function openLab(...siteSettings: string[]) {
  const server = await forThisTest(startServe({ LEASEHOLD_DATA_DIR: join(scratchFolder(), 'data') }));
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  await admin.projects.put('lab');
  const host = await openScratchHost(...siteSettings);
  const { err } = await run([...LEASEHOLD, 'tokens', 'create', '--driver', 'lab'], {
    env: { LEASEHOLD_URL: server.url, LEASEHOLD_TOKEN: ADMIN_TOKEN },
  });
  const [line] = /^\(echo .*/m.exec(err)!;
  /** The uid is one that no process of this machine has, since the agent ends an account's processes. */
  async function account(login: string) {
    const [uid, key] = [randomInt(1_000_000_000, 2_000_000_000), host.key(`${login}-own`)];
    await host.must(`useradd -l -m -K UID_MAX=${uid} -u ${uid} ${login}; echo ${login}:second | chpasswd
      mkdir -p /etc/ssh/keys; echo '${key.line}' > /etc/ssh/keys/${login}`);
    return { uid, key };
  }
  async function holder(name: string, login = name) {
    const key = host.key(name);
    await admin.users.put(name, { projects: { lab: 'member' }, login, sshKeys: [key.line] });
    const { token } = await admin.tokens.create({ user: name });
    const { id } = await createClient({ url: server.url, token }).leases.create(SLICE);
    await soon(async () => expect((await admin.leases.get(id)).status).toBe('active'));
    return { key, lease: id };
  }
  const ops = await account('ops');
  const install = (flags = '') =>
    host.sh(`${line} --name h1 --resync 1s ${flags}`, { SUDO_UID: `${ops.uid}` });
  return { server, admin, host, ops, account, holder, install };
}

test('the printed line gates logins, keeps the site’s second factor and keys, and can be undone', async () => {
  const { admin, host, ops, account, holder, install } = await openLab(
    'UsePAM yes',
    'AuthenticationMethods publickey,keyboard-interactive',
    'AuthorizedKeysFile /etc/ssh/keys/%u',
    'AuthorizedKeysCommand /usr/bin/cat /etc/ssh/directory-keys',
    'AuthorizedKeysCommandUser nobody',
  );
  const [own, directoryKey] = [(await account('ada')).key, host.key('directory')];
  await host.must(`echo '${directoryKey.line}' > /etc/ssh/directory-keys`);
  const before = await host.files();
  expect((await install('--dry-run')).out).toContain('would write  /etc/pam.d/sshd');
  expect(await host.files()).toBe(before);

  expect(await install()).toMatchObject({ code: 0, out: expect.stringContaining('h1 now enforces leases') });
  expect(await host.logIn('ops', ops.key, 'second')).toBe('ops');
  expect(await host.logIn('ada', own, 'second')).toMatch(/^refused.*You hold no lease on this host/s);
  const ada = await holder('ada');
  for (const key of [ada.key, own, directoryKey]) expect(await host.logIn('ada', key, 'second')).toBe('ada');
  expect(await host.logIn('ada', ada.key, 'wrong')).toMatch(REFUSED);
  await admin.users.update('ada', { disabled: true });
  await soon(async () => expect(await host.logIn('ada', own, 'second')).toMatch(REFUSED));

  // A second install needs no token, and has nothing to write.
  expect(await host.must('leasehold agent install --enforce --name h1 --resync 1s')).not.toMatch(/^write/m);

  await host.must('systemctl disable leasehold-agent.service; rm -r /var/lib/leasehold-agent');
  expect(await host.logIn('ops', ops.key, 'second')).toBe('ops');
  expect(await host.logIn('ada', own, 'second')).toMatch(REFUSED);
  await host.must('leasehold agent uninstall');
  expect(await host.files()).toBe(before);
  expect(await host.logIn('ada', own, 'second')).toBe('ada');
});

test('an install that fails leaves nothing, and one that works makes accounts but takes none over', async () => {
  const { admin, host, account, holder, install } = await openLab(
    'UsePAM yes',
    'Match User ops',
    '  AuthorizedKeysFile /etc/ssh/keys/%u',
  );
  await admin.providers.put('h1', { resources: { cpu: 2 } });
  const before = await host.files();
  expect((await install()).err).toMatch(/providers edit h1 --driver lab.*Every change was undone/s);
  expect([await host.files(), (await host.sh('getent group leasehold-exempt')).out]).toEqual([before, '']);

  await admin.providers.update('h1', { driver: 'lab' });
  expect((await install('--make-accounts')).out).toContain('A Match block in /etc/ssh/sshd_config sets');
  const login = `new-${randomInt(1e9)}`;
  expect(await host.logIn(login, (await holder('cy', login)).key)).toBe(login);
  expect(await host.must(`id -u ${login}; stat -c %a /home/${login}`)).toBe(`${uidFor(login)}\n700`);

  await account('bo');
  const entry = await host.must('getent passwd bo; mkdir /home/di');
  await holder('bo');
  await holder('di');
  expect(await host.must('getent passwd bo di || true')).toBe(entry);
  expect(await host.must('journalctl')).toContain('The account di cannot be made: /home/di belongs to uid 0');

  await host.must('sed -i "s/UsePAM yes/UsePAM no/" /etc/ssh/sshd_config');
  expect(await install()).toMatchObject({ code: 2, err: expect.stringContaining('set "UsePAM yes"') });
});

test('install-server starts a server whose link signs its installer in, and keeps its settings', async () => {
  const [host, url] = [await openScratchHost(), `http://127.0.0.1:${await freePort()}`];
  const leasehold = 'HOME=/home node /opt/package/dist/main.js';
  await host.must(
    'mkdir /etc/leasehold; printf "# Ours\\nLEASEHOLD_OPEN_CALENDAR=true" > /etc/leasehold/server.env',
  );
  const [link] = /\S+#\S+$/.exec(await host.must(`SUDO_USER=ops ${leasehold} install-server ${url}`))!;
  await host.must(`${leasehold} login '${link}'`);
  expect(JSON.parse(await host.must(`${leasehold} whoami --json`))).toMatchObject({
    user: 'ops',
    admin: true,
  });
  expect(await host.must('stat -c %a /etc/leasehold/server.env; head -2 /etc/leasehold/server.env')).toBe(
    '600\n# Ours\nLEASEHOLD_OPEN_CALENDAR=true',
  );
  expect(await host.must(`${leasehold} install-server ${url}`)).not.toMatch(/^write|#/m);
});

test('leasehold shell logs in through the real sshd, forwards a port, and leaves no process', async () => {
  const { server, admin, host, install } = await openLab('UsePAM yes');
  expect((await install('--make-accounts --fetch-time 1h')).code).toBe(0);
  const [login, key, here, there] = [
    `new-${randomInt(1e9)}`,
    host.key('ada'),
    await freePort(),
    await freePort(),
  ];
  await admin.users.put('ada', { projects: { lab: 'member' }, login, sshKeys: [key.line] });
  const { token } = await admin.tokens.create({ user: 'ada' });
  const options = [...host.sshOptions, `IdentityFile=${key.path}`].flatMap((option) => ['-o', option]);
  const notebook = `http.createServer((_, reply) => reply.end('hello', () => process.exit(7))).listen(${there}, '127.0.0.1')`;
  const line = `setsid sleep 300 >/dev/null 2>&1 </dev/null & node -e "${notebook}"`;
  const shell = run(
    [...LEASEHOLD, 'shell', '--cpus', '0.5', '-L', `${here}:${there}`, ...options, '--', line],
    {
      env: { LEASEHOLD_URL: server.url, LEASEHOLD_TOKEN: token },
    },
  );
  await soon(async () => expect(await (await fetch(`http://127.0.0.1:${here}`)).text()).toBe('hello'));
  expect(await shell).toMatchObject({ code: 7, err: expect.stringContaining('The capacity is given back') });
  await soon(async () => expect((await admin.grants('lab').list()).items).toEqual([]));
  expect(listProcesses().filter(({ uid }) => uid === uidFor(login))).toEqual([]);
  expect(await host.must('journalctl')).toContain(`send SIGTERM to the processes of ${login}`);
  await soon(async () => expect(await host.logIn(login, key)).toBe(login));
});
