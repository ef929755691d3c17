import { holderLookup, LeaseAccess } from '../../../../src/drivers/agent/access/access.ts';
import { admittedBy, loadGate } from '../../../../src/drivers/agent/access/gate.ts';
import { withEndedShells } from '../../../../src/drivers/agent/access/tenancies.ts';
import { openTestApp } from '../../../support/app.ts';
import { openTestDriver } from '../../../support/driver.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { publicKey } from '../../../support/ssh-keys.ts';
import { noConfinement } from '../no-confinement.ts';

export const UIDS = { root: 0, ada: 1001, bo: 1002 };

/** An operating system in which nothing real can be signalled. */
function pretendHost() {
  const host = {
    running: [] as { pid: number; startTicks: number; uid: number; isStubborn: boolean }[],
    exempt: [0],
    gpus: [] as string[],
    told: [] as string[],
    start: (login, isStubborn = false) =>
      host.running.push({ pid: host.running.length + 100, startTicks: 0, uid: UIDS[login], isStubborn }),
    uidOf: async (login) => UIDS[login] ?? null,
    isExempt: async (uid) => host.exempt.includes(uid),
    processes: async () => host.running,
    isSessionManager: () => false,
    signal(target, signal) {
      if (signal === 'SIGKILL' || !target.isStubborn)
        host.running = host.running.filter((each) => each !== target);
    },
    terminalsOf: async (uid) => [`/dev/pts/${uid}`],
    writeToTerminal: async (_, text) => void host.told.push(text),
    workingGpus: () => host.gpus,
  };
  return host;
}

/** One host with two GPUs under the agent's handling of leases, and two people who may book it. */
export async function openGatedHost({ isEnforcing = true, fetchSeconds = 0 } = {}) {
  const site = await openTestApp();
  const [host, stateDir] = [pretendHost(), scratchFolder()];
  const log = (_, line) => void driver.lines.push(line);
  const settings = {
    host,
    confinement: noConfinement(),
    stateDir,
    isEnforcing,
    fetchSeconds,
    log,
    exemptions: { agentUid: 0, users: [], groups: [] },
  };
  let access = new LeaseAccess(settings);
  const backend = {
    inventory: async () => [{ name: 'h1', resources: { cpu: 8, gpu: 2 }, items: { gpu: ['0', '1'] } }],
    enforce: async (pass) => access.enforce(await withEndedShells(pass, stateDir)),
  };
  const driver = await openTestDriver(site, backend);
  await driver.round();
  async function person(name) {
    const client = await site.person(name, { lab: 'member' });
    await site.admin.users.update(name, { login: name, sshKeys: [`${publicKey(name)} laptop`] });
    return client;
  }
  /** Moves the clock, and gives the agent the rounds that it takes to settle. */
  async function after(seconds) {
    await site.advance(seconds);
    await access.reviewVisitors(holderLookup(driver.settings.client));
    for (let round = 0; round < 3; round++) await driver.round();
  }
  return {
    ...site,
    host,
    backend,
    driver,
    after,
    ada: await person('ada'),
    bo: await person('bo'),
    async book(client, fields = {}) {
      const { id } = await client.leases.create({
        start: 'now',
        duration: '1h',
        reservations: [{}],
        ...fields,
      });
      await after(0);
      return id;
    },
    statusOf: async (id) => (await site.admin.leases.get(id)).status,
    keys: async () => (await loadGate(stateDir))!.tenancies.flatMap(({ keys }) => keys),
    keysOf: async (login) => admittedBy((await loadGate(stateDir))!).get(login),
    admitted: async () => [...admittedBy((await loadGate(stateDir))!).keys()],
    restart() {
      access = new LeaseAccess(settings);
      return driver.restart();
    },
  };
}
