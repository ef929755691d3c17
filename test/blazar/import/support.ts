import { expect } from 'vitest';
import { openCli } from '../../cli/harness.ts';
import { ADMIN_TOKEN, APP_URL } from '../../support/app.ts';
import { instances, wholeHosts } from '../../support/blazar.ts';
import { BLAZAR_TOKEN, host, lease, type Records, serveBlazar, uuid } from './fake-site.ts';

export const LOGIN = { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: ADMIN_TOKEN };

const ADDRESS = {
  id: uuid(99),
  floating_network_id: 'public',
  floating_ip_address: '203.0.113.7',
  subnet_id: uuid(98),
};

export const addresses = {
  resource_type: 'virtual:floatingip',
  network_id: 'public',
  amount: 1,
  required_floatingips: ['203.0.113.7'],
};

export async function openImport(records: Records, ...options: Parameters<typeof openCli>) {
  const cli = await openCli(...options);
  const blazar = await serveBlazar(records);
  const run = (flags = '', env = {}, url = blazar.url) =>
    cli.run(`import blazar ${url} ${flags}`, {
      env: { ...LOGIN, OS_TOKEN: BLAZAR_TOKEN, ...env },
      fetch: (to, init) => (String(to).startsWith(APP_URL) ? cli.fetch(to, init) : fetch(to, init)),
    });
  const report = async (flags = '') => {
    const { code, out, err } = await run(`${flags} --json`);
    expect(err).toBe('');
    return { code, ...JSON.parse(out) };
  };
  const read = async (path: string) =>
    (await cli.app.request(`/reservation/v1${path}`, { headers: { 'x-auth-token': ADMIN_TOKEN } })).json();
  const seq = async () => (await cli.admin.providers.list()).seq;
  return { admin: cli.admin, program: cli.program, blazar, run, report, read, seq };
}

export const healthySite = (): Records => ({
  hosts: [host(1), host(2, { rack: 'r2' }), host(3, { rack: 'r2', reservable: false })],
  floatingips: [ADDRESS],
  privateProperties: ['rack'],
  leases: [
    lease(1, [-48, 5], [2, 3], wholeHosts({ max: 4, resource_properties: '["==", "$rack", "r2"]' })),
    lease(2, [5, 9], [2, 2, 1], instances({ amount: 3 })),
    lease(3, [1, 2], [], addresses),
    lease(4, [-9, -5], [], wholeHosts(), { status: 'TERMINATED' }),
  ],
});
