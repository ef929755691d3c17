import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { describe, expect, it, onTestFinished } from 'vitest';
import { amqpUrlOf } from '../../../src/drivers/openstack/notifications.ts';
import { Placement } from '../../../src/drivers/openstack/nova/placement.ts';
import { Cloud, fetchWith } from '../../../src/drivers/openstack/rest/cloud.ts';
import { findCredentials } from '../../../src/drivers/openstack/rest/credentials.ts';
import { serveJson } from '../../support/json-server.ts';
import { scratchFolder } from '../../support/scratch.ts';

const OPENRC = {
  OS_AUTH_URL: 'https://cloud.test:5000/',
  OS_USERNAME: 'ada',
  OS_PASSWORD: 'secret',
  OS_PROJECT_NAME: 'admin',
};

function homeWith(files: Record<string, string | Buffer>) {
  const HOME = scratchFolder();
  mkdirSync(join(HOME, '.config/openstack'), { recursive: true });
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(HOME, '.config/openstack', name), text);
  return { HOME };
}

describe('the login', () => {
  const CLOUDS = `
shared: &shared
  region_name: east
  interface: internal
clouds:
  lab:
    <<: *shared
    block_storage_endpoint_override: https://volumes.test/v3
    auth:
      auth_url: https://cloud.test/identity/v3/
      username: ada
      password: 0123
      user_domain_name: Lab
      project_id: 1e10
`;

  it.each([
    ['as typed', CLOUDS],
    ['saved by Windows', Buffer.from(`\uFEFF${CLOUDS.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ])('is read from a clouds.yaml %s, with every value as text', (_, file) => {
    expect(
      findCredentials({ ...homeWith({ 'clouds.yaml': file }), ...OPENRC, OS_CLOUD: 'lab' }),
    ).toMatchObject({
      authUrl: 'https://cloud.test/identity/v3',
      region: 'east',
      interface: 'internal',
      endpoints: new Map([['block-storage', 'https://volumes.test/v3']]),
      auth: {
        identity: { password: { user: { name: 'ada', password: '0123', domain: { name: 'Lab' } } } },
        scope: { project: { id: '1e10' } },
      },
    });
  });

  it('takes an application credential’s secret from secure.yaml, and asks for no scope', () => {
    const env = homeWith({
      'clouds.yaml':
        'clouds: {lab: {auth_type: v3applicationcredential, auth: {auth_url: "http://c.test", application_credential_id: a}}}',
      'secure.yaml': 'clouds: {lab: {auth: {application_credential_secret: s}}}',
    });
    expect(findCredentials(env, 'lab').auth).toEqual({
      identity: { methods: ['application_credential'], application_credential: { id: 'a', secret: 's' } },
    });
  });

  it.each([
    [{}, 'OS_AUTH_URL is not set; source'],
    [{ ...OPENRC, OS_PASSWORD: '' }, 'OS_PASSWORD is not set'],
    [{ ...OPENRC, OS_AUTH_URL: 'cloud.test:5000' }, 'auth_url is not an address'],
    [{ ...OPENRC, OS_AUTH_TYPE: 'token' }, 'cannot renew a login of the type "token"'],
    [{ ...OPENRC, OS_CACERT: '/no/such/file' }, 'Cannot read the cloud’s cacert'],
  ])('is refused with its remedy: %j', (env, message) => {
    expect(() => findCredentials(env)).toThrow(message);
  });

  it('names the clouds that there are, and quotes nothing of a broken file', () => {
    expect(() => findCredentials(homeWith({ 'clouds.yaml': CLOUDS }), 'prod')).toThrow(
      'has no cloud "prod" (it has: lab)',
    );
    const broken = homeWith({ 'clouds.yaml': 'clouds:\n  lab:\n    password: hunter2: x\n' });
    expect(() => findCredentials(broken, 'lab')).toThrow(/clouds\.yaml: line 3 is not YAML$/);
  });
});

/** A Keystone that issues numbered tokens of an hour, with `answer` as every other service. */
async function openCloud(
  answer: (path: string, token: unknown, method?: string) => [number, unknown?, Record<string, string>?],
  regions = ['east'],
) {
  const state = { now: 0, tokens: 0 };
  const server = await serveJson(({ url = '', headers, method }) => {
    if (url !== '/v3/auth/tokens') return answer(url, headers['x-auth-token'], method);
    const endpoints = regions.map((region_id) => ({
      interface: 'public',
      region_id,
      url: `${server.url}/${region_id}/`,
    }));
    const catalog = ['compute', 'placement', 'image', 'baremetal'].map((type) => ({ type, endpoints }));
    const token = { issued_at: '2020-01-01T00:00:00Z', expires_at: '2020-01-01T01:00:00Z', catalog };
    return [201, { token }, { 'x-subject-token': `t${++state.tokens}` }];
  });
  const connect = (more = {}) =>
    new Cloud(findCredentials({ ...OPENRC, OS_AUTH_URL: server.url, ...more }), fetch, () => state.now);
  return { cloud: connect(), connect, state };
}

describe('the client', () => {
  it('signs in once for many calls, again before its token runs out, and again if the token is revoked', async () => {
    const revoked = new Set<unknown>();
    const { cloud, state } = await openCloud((_, token) => (revoked.has(token) ? [401] : [200, token]));
    const thrice = () => Promise.all([1, 2, 3].map(() => cloud.compute.get('/servers')));
    expect(await thrice()).toEqual(['t1', 't1', 't1']);
    state.now = 3000;
    expect(await thrice()).toEqual(['t2', 't2', 't2']);
    revoked.add('t2');
    expect(await thrice()).toEqual(['t3', 't3', 't3']);
  });

  it.each([
    [
      'compute',
      (href: string) => ({ things_links: [{ rel: 'next', href: `http://inside.test/v2.1${href}` }] }),
    ],
    ['image', (href: string) => ({ next: `/v2${href}` })],
    ['baremetal', (href: string) => ({ next: `http://inside.test/v1${href}` })],
  ] as const)(
    'follows the pages of %s, at the catalog’s address and with its own query',
    async (type, linkTo) => {
      const { cloud } = await openCloud((path) => {
        const query = new URLSearchParams(path.split('?')[1]);
        const page = Number(query.get('marker'));
        return [
          200,
          { things: [`${query.get('name')}${page}`], ...(page < 2 && linkTo(`/things?marker=${page + 1}`)) },
        ];
      });
      expect(await cloud[type].list('/things', 'things', { name: 'a&b' })).toEqual(['a&b0', 'a&b1', 'a&b2']);
    },
  );

  it('chooses among regions only when it is told which', async () => {
    const { cloud, connect } = await openCloud((path) => [200, path], ['east', 'west']);
    await expect(cloud.image.get('/images')).rejects.toThrow(
      'has the regions east, west; give the login a region_name',
    );
    expect(await connect({ OS_REGION_NAME: 'west' }).image.get('/images')).toBe('/west/v2/images');
  });

  it('reads again and retries when a generation has moved, but not on another conflict', async () => {
    const codes = [
      'placement.concurrent_update',
      'placement.concurrent_update',
      undefined,
      'placement.inventory.inuse',
    ];
    const methods: unknown[] = [];
    const { cloud } = await openCloud((_path, _token, method) => {
      methods.push(method);
      const code = method === 'PUT' ? codes.shift() : undefined;
      return code ? [409, { errors: [{ code, detail: 'It is in use' }] }] : [200, { inventories: {} }];
    });
    const placement = new Placement(cloud.placement);
    await placement.setMemoryRatio('a', 0);
    expect(methods).toEqual(['GET', 'PUT', 'GET', 'PUT', 'GET', 'PUT']);
    await expect(placement.setMemoryRatio('a', 0)).rejects.toThrow('got a 409: It is in use');
  });

  it('passes its token on to no redirect', async () => {
    const other = await serveJson(() => [200]);
    const { cloud } = await openCloud(() => [307, {}, { location: other.url }]);
    await expect(cloud.compute.get('/servers')).rejects.toThrow('got a 307');
    expect(other.requests).toEqual([]);
  });

  it('trusts a cloud’s own certificate only if it is told to', async () => {
    const pems = await generate([{ name: 'commonName', value: 'cloud' }], {
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
    });
    const server = createServer({ cert: pems.cert, key: pems.private }, (_, response) =>
      response.writeHead(401).end(),
    ).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const OS_CACERT = join(scratchFolder(), 'ca.pem');
    writeFileSync(OS_CACERT, pems.cert);
    const signIn = (more: object) => {
      const credentials = findCredentials({
        ...OPENRC,
        OS_AUTH_URL: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
        ...more,
      });
      return new Cloud(credentials, fetchWith(credentials.tls, fetch)).whoAmI();
    };
    await expect(signIn({})).rejects.toThrow('self-signed certificate');
    await expect(signIn({ OS_CACERT })).rejects.toThrow('got a 401');
    await expect(signIn({ OS_INSECURE: 'true' })).rejects.toThrow('got a 401');
  });
});

it('takes Nova’s form of a broker’s address, unless it lists several', () => {
  expect(amqpUrlOf('rabbit://nova:pw@mq.test:5672/')).toBe('amqp://nova:pw@mq.test:5672/');
  expect(() => amqpUrlOf('rabbit://nova:pw@a.test:5672,nova:pw@b.test:5672/')).toThrow(
    'not the address of one broker',
  );
});
