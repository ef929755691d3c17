import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '../../../src/client/index.ts';
import { ADMIN_TOKEN, LEASEHOLD, launch, run, startProcess } from '../../support/processes.ts';
import type { Cloud } from './index.ts';
import { MEMBERS, urlOf } from './layout.ts';

/**
 * Starts an empty Leasehold at the catalog's `reservation` endpoint, so only one can run at a time. Each
 * member's Keystone project maps to a project of the member's name.
 */
export async function startSite(cloud: Cloud, settings: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-openstack-'));
  const server = await startProcess([...LEASEHOLD, 'serve', '--port', `${cloud.ports.reservation}`], {
    env: {
      LEASEHOLD_ADMIN_TOKEN: ADMIN_TOKEN,
      LEASEHOLD_DATA_DIR: join(folder, 'data'),
      LEASEHOLD_KEYSTONE_URL: urlOf(cloud, 'identity'),
      LEASEHOLD_KEYSTONE_ADMIN_PROJECT_ID: cloud.projects.admin,
      LEASEHOLD_KEYSTONE_PROJECTS: MEMBERS.map((name) => `${cloud.projects[name]}=${name}`).join(),
      ...settings,
    },
  });
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  for (const name of MEMBERS) await admin.projects.put(name, {});
  const { token } = await admin.tokens.create({ role: 'driver', driver: 'openstack' });
  const command = [...LEASEHOLD, 'driver', 'openstack', '--state-dir', join(folder, 'driver')];
  const env = { ...cloud.admin.env, HOME: folder, LEASEHOLD_URL: server.url, LEASEHOLD_TOKEN: token };
  const drivers: { stop(signal?: NodeJS.Signals): Promise<unknown> }[] = [];

  /** Starts `leasehold driver openstack` as the cloud's administrator. `log()` gives all that it has printed. */
  function startDriver(...flags: string[]) {
    const child = launch([...command, ...flags], { env });
    const closed = once(child, 'close');
    let log = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
    const driver = {
      log: () => log,
      stop(signal: NodeJS.Signals = 'SIGTERM') {
        child.kill(signal);
        return closed;
      },
    };
    drivers.push(driver);
    return driver;
  }

  const stopDrivers = () => Promise.all(drivers.map((driver) => driver.stop('SIGKILL')));

  return {
    url: server.url,
    admin,
    driverEnv: env,
    startDriver,
    stopDrivers,
    /** Runs the driver's command to its end. */
    runDriver: (...flags: string[]) => run([...command, ...flags], { env }),
    async stop() {
      await stopDrivers();
      await server.stop('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type CloudSite = Awaited<ReturnType<typeof startSite>>;
