import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { freePort } from './ports.ts';

/** Debian's, which is the one that sees its python3-* packages. */
export const PYTHON = '/usr/bin/python3';
export const KEYSTONE_PASSWORD = 'a-password-for-tests';

const configuration = (folder: string) => `
[DEFAULT]
log_file = ${folder}/keystone.log
[database]
connection = sqlite:///${folder}/keystone.db
[identity]
password_hash_rounds = 4
[fernet_tokens]
key_repository = ${folder}/keys
[fernet_receipts]
key_repository = ${folder}/keys
[credential]
key_repository = ${folder}/keys
`;

/** A real Keystone on SQLite, with the user `admin` in the project `admin`. */
export async function startKeystone() {
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-keystone-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/v3`;
  const config = ['--config-file', join(folder, 'keystone.conf')];
  writeFileSync(config[1]!, configuration(folder));
  const manage = (...args: string[]) => promisify(execFile)('keystone-manage', [...config, ...args]);
  const { uid, gid } = userInfo();
  await Promise.all([
    manage('db_sync'),
    manage('fernet_setup', '--keystone-user', `${uid}`, '--keystone-group', `${gid}`),
  ]);
  await manage('bootstrap', '--bootstrap-password', KEYSTONE_PASSWORD, '--bootstrap-public-url', url);
  const server = spawn(
    'keystone-wsgi-public',
    ['--host', '127.0.0.1', '--port', `${port}`, '--', ...config],
    {
      stdio: 'ignore',
    },
  );
  const exited = once(server, 'close');

  async function stop() {
    server.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }

  async function call(method: string, path: string, body?: object, headers: Record<string, string> = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response;
  }

  async function logIn(name: string, projectName: string) {
    const domain = { id: 'default' };
    const identity = {
      methods: ['password'],
      password: { user: { name, domain, password: KEYSTONE_PASSWORD } },
    };
    const scope = { project: { name: projectName, domain } };
    const response = await call('POST', '/auth/tokens', { auth: { identity, scope } });
    const { token } = await response.json();
    return { token: response.headers.get('x-subject-token')!, projectId: token.project.id as string };
  }

  const admin = await vi
    .waitFor(() => logIn('admin', 'admin'), { timeout: 90_000, interval: 250 })
    .catch((error) => stop().then(() => Promise.reject(error)));
  const asAdmin = { 'x-auth-token': admin.token };

  async function create(kind: string, fields: object): Promise<string> {
    return (await (await call('POST', `/${kind}s`, { [kind]: fields }, asAdmin)).json())[kind].id;
  }

  /** Makes a user with a role in a project, and logs in. */
  async function addUser(name: string, project: { id: string; name: string }, role: string) {
    const user = await create('user', { name, password: KEYSTONE_PASSWORD, domain_id: 'default' });
    const { roles } = await (await call('GET', `/roles?name=${role}`, undefined, asAdmin)).json();
    await call('PUT', `/projects/${project.id}/users/${user}/roles/${roles[0].id}`, undefined, asAdmin);
    return (await logIn(name, project.name)).token;
  }

  /** Makes an application credential with access rules for a token's user, and returns a token of it. */
  async function limit(token: string, access_rules: object[]) {
    const asUser = { 'x-auth-token': token };
    const own = await call('GET', '/auth/tokens', undefined, { ...asUser, 'x-subject-token': token });
    const path = `/users/${(await own.json()).token.user.id}/application_credentials`;
    const made = await call(
      'POST',
      path,
      { application_credential: { name: 'limited', access_rules } },
      asUser,
    );
    const { id, secret } = (await made.json()).application_credential;
    const identity = { methods: ['application_credential'], application_credential: { id, secret } };
    return (await call('POST', '/auth/tokens', { auth: { identity } })).headers.get('x-subject-token')!;
  }

  return {
    url,
    admin,
    stop,
    addUser,
    limit,
    addProject: async (name: string) => ({
      name,
      id: await create('project', { name, domain_id: 'default' }),
    }),
    revoke: (token: string) =>
      call('DELETE', '/auth/tokens', undefined, { ...asAdmin, 'x-subject-token': token }),
    /** Puts a `reservation` service in the catalog, where the clients look for it. */
    async publish(endpoint: string) {
      const service_id = await create('service', { type: 'reservation', name: 'leasehold' });
      await create('endpoint', { service_id, interface: 'public', url: endpoint });
    },
  };
}
