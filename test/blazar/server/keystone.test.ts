import { describe, expect, it } from 'vitest';
import { fitsPattern } from '../../../src/blazar/server/access-rules.ts';
import { keystoneSettingsIn } from '../../../src/blazar/settings.ts';
import { ADMIN_TOKEN, at, openTestApp } from '../../support/app.ts';
import { serveJson } from '../../support/json-server.ts';

const [CLOUD, LAB, MAPPED] = ['a', 'b', 'c'].map((digit) => digit.repeat(32)) as [string, string, string];

const fernet = (index: number) => `gAAAAA${String(index).padStart(177, '0')}`;

/** The site, beside a stand-in for Keystone. test/real has the real one. */
async function openSite() {
  const tokens = new Map<string, object>();
  const keystone = await serveJson(({ headers }) => {
    const token = tokens.get(String(headers['x-subject-token']));
    const isHidden =
      token && 'application_credential' in token && !headers['openstack-identity-access-rules'];
    return token && !isHidden ? [200, { token }] : [404];
  });
  const settings = keystoneSettingsIn({
    LEASEHOLD_KEYSTONE_URL: keystone.url,
    LEASEHOLD_KEYSTONE_PROJECTS: `${MAPPED}=physics`,
    LEASEHOLD_KEYSTONE_ADMIN_PROJECT_ID: CLOUD,
  });
  const site = await openTestApp({ keystone: settings });

  function issue(projectId: string | undefined, role: string, domain = { id: 'default', name: 'Default' }) {
    const secret = fernet(tokens.size);
    tokens.set(secret, {
      issued_at: at(0),
      expires_at: at(1),
      user: { id: `ada-of-${domain.id}`, name: 'ada', domain },
      project: projectId && { id: projectId, name: 'admin' },
      roles: [{ name: role }],
    });
    return secret;
  }

  const status = async (token: string, path = '/leases', init?: RequestInit) =>
    (
      await site.app.request(`/reservation/v1${path}`, {
        ...init,
        headers: { 'x-auth-token': token, 'content-type': 'application/json' },
      })
    ).status;

  return { ...site, keystone, tokens, issue, status };
}

describe('a Keystone token', () => {
  it('gives the project of its id, and the role that Blazar would', async () => {
    const { admin, issue, status, ledger } = await openSite();
    await admin.users.put('ada', { admin: true });
    await status(issue(LAB, 'Member'));
    await status(issue(MAPPED, 'reader', { id: 'd2', name: 'Guests' }));
    const users = await ledger.read(({ state }) => [...state.records.users.values()]);
    expect(users).toMatchObject([
      { name: 'ada', identity: null },
      { name: 'ada-2', admin: false, identity: { admin: false, projects: { [LAB]: 'lead' } } },
      { name: 'ada@Guests', identity: { projects: { physics: 'reader' } } },
    ]);
  });

  it('makes an administrator only of the role admin in the chosen project', async () => {
    const { issue, status } = await openSite();
    const addHost = (token: string) =>
      status(token, '/os-hosts', {
        method: 'POST',
        body: JSON.stringify({ name: 'h1', vcpus: 8, memory_mb: 4096, local_gb: 10 }),
      });
    expect(await addHost(issue(CLOUD, 'admin'))).toBe(201);
    expect(await addHost(issue(CLOUD, 'member'))).toBe(403);
    expect(await addHost(issue(LAB, 'admin'))).toBe(403);
  });

  it("is refused with no project, no known role, or an id that could be a project's name", async () => {
    const { issue, status } = await openSite();
    for (const token of [issue(undefined, 'admin'), issue(LAB, 'auditor'), issue('physics', 'member')])
      expect(await status(token)).toBe(403);
  });

  it('makes only the calls that its access rules list', async () => {
    const { issue, status, tokens } = await openSite();
    const token = issue(LAB, 'member');
    const access_rules = [
      { service: 'reservation', method: 'GET', path: '/v1/leases' },
      { service: 'reservation', method: 'GET', path: '/reservation/v1/os-hosts/*' },
      { service: 'compute', method: 'GET', path: '/v1/floatingips' },
    ];
    tokens.set(token, { ...tokens.get(token), application_credential: { access_rules } });
    expect([await status(token), await status(token, '/os-hosts/allocations')]).toEqual([200, 200]);
    expect(await status(token, '/leases', { method: 'POST', body: '{}' })).toBe(403);
    for (const path of ['/floatingips', '/os-hosts', '/os-hosts/1/allocation'])
      expect(await status(token, path)).toBe(403);
  });

  it('is validated once a minute, and never outlives its expiry', async () => {
    const { issue, status, keystone, tokens, advance } = await openSite();
    const [revoked, expiring] = [issue(LAB, 'member'), issue(LAB, 'member')];
    expect(await Promise.all([status(revoked), status(revoked)])).toEqual([200, 200]);
    expect(keystone.requests).toHaveLength(1);
    tokens.delete(revoked);
    await advance(60);
    expect(await status(revoked)).toBe(401);
    await advance(3530);
    expect(await status(expiring)).toBe(200);
    await advance(10);
    expect(await status(expiring)).toBe(401);
  });

  it('is the only kind that Keystone is shown, and the only kind that needs it', async () => {
    const { issue, status, keystone, program } = await openSite();
    const own = (await program('lab')).token;
    for (const wrong of [`${own}0`, `${ADMIN_TOKEN}x`, 'e30.e30.e30']) expect(await status(wrong)).toBe(401);
    expect([await status(own), await status(ADMIN_TOKEN)]).toEqual([200, 200]);
    expect(keystone.requests).toEqual([]);
    keystone.close();
    expect([await status(issue(LAB, 'member')), await status(own)]).toEqual([503, 200]);
  });
});

it.each([
  ['/v1/leases/{id}', '/v1/leases/a', true],
  ['/v1/leases/{id}', '/v1/leases/', false],
  ['/v1/*', '/v1/leases/a', false],
  ['/v1/**', '/v1/leases/a', true],
  ['/**/a', '/v1/leases/a', true],
  ['/v1/le*s', '/v1/leases', true],
  ['/v1/lease.', '/v1/leases', false],
  ['*/v1', '/v1', false],
  [`${'**a'.repeat(70)}b`, 'a'.repeat(500), false],
])('an access rule for %s and the path %s: %s', (pattern, path, fits) => {
  expect(fitsPattern(path, pattern)).toBe(fits);
});

describe("Keystone's settings", () => {
  it.each(['https://id.test/identity', 'https://id.test/identity/v3/'])('take the address %s', (url) => {
    expect(keystoneSettingsIn({ LEASEHOLD_KEYSTONE_URL: url })?.url).toBe('https://id.test/identity/v3');
  });

  it.each([
    [{ LEASEHOLD_KEYSTONE_URL: 'id.test:5000' }, 'not a plain address'],
    [{ LEASEHOLD_KEYSTONE_PROJECTS: 'a=b' }, 'LEASEHOLD_KEYSTONE_URL is not set'],
    [
      { LEASEHOLD_KEYSTONE_URL: 'https://id.test', LEASEHOLD_KEYSTONE_PROJECTS: 'physics' },
      '"physics" is not',
    ],
    [{ LEASEHOLD_KEYSTONE_URL: 'https://id.test', LEASEHOLD_KEYSTONE_PROJECTS: 'a=b,a=c' }, 'given twice'],
  ])('refuse %o', (env, message) => {
    expect(() => keystoneSettingsIn(env)).toThrow(message);
  });
});
