import { setTimeout as pause } from 'node:timers/promises';
import { expect } from 'vitest';
import type { Random } from '../simulation/random.ts';
import { expectOutage, expectReadsAnswered, expectWritesRefused, tryBooking } from './judges.ts';
import type { Pair } from './pair.ts';
import type { Server, Site } from './site.ts';

/** Breaks something, checks how the site behaves meanwhile, and mends it. */
type Fault = (site: Site, random: Random) => Promise<void>;

/** A lock on a row shows as the locker's transaction id in that row. */
const HEAD_HOLDER = `select client_port as port, backend_xid::text as xid from pg_stat_activity
  where backend_xid::text = (select xmax::text from head) and wait_event = 'ClientRead'`;

const proxiedServer = ({ servers }: Site, random: Random) =>
  random.pick(servers.filter(({ isProxied }) => isProxied));

/** The transaction in which a server has the head locked, and PostgreSQL is waiting for it. */
async function lockHeldBy(server: Server, pair: Pair) {
  const [holder] = await pair.ask(HEAD_HOLDER);
  return holder && server.proxy().carries(holder.port) ? holder.xid : undefined;
}

const killServer: Fault = async ({ servers }, random) => {
  const victim = random.pick(servers);
  await victim.process.stop('SIGKILL');
  await victim.restart();
};

const freezeLockHolder: Fault = async (site, random) => {
  const victim = proxiedServer(site, random);
  const others = site.servers.filter((server) => server !== victim);
  let lock: string | undefined;
  while (!lock) {
    process.kill(victim.process.pid, 'SIGCONT');
    await victim.proxy().awaitReply('BEGIN\0');
    await pause(random.int(0, 3));
    process.kill(victim.process.pid, 'SIGSTOP');
    await pause(100);
    lock = await lockHeldBy(victim, site.pair);
  }
  await expectReadsAnswered(others);
  expect(await lockHeldBy(victim, site.pair), 'Reads waited for the lock').toBe(lock);
  await expectWritesRefused(others);
  await expect.poll(() => tryBooking(others[0]!)).toMatchObject({ status: 201 });
  process.kill(victim.process.pid, 'SIGCONT');
};

const restartPostgres: Fault = async (site) => {
  await site.pair.primary.crash();
  await expectOutage(site);
  await site.pair.primary.start();
  await site.pair.awaitStandby();
};

const freezePostgres: Fault = async (site) => {
  const thaw = site.pair.primary.freeze();
  await expectOutage(site).finally(thaw);
};

function cutCommits(part: 'request' | 'reply'): Fault {
  return async (site, random) => {
    for (let cut = 0; cut < 5; cut++) await proxiedServer(site, random).proxy().loseNextCommit(part);
  };
}

const promoteStandby: Fault = async (site) => {
  await site.pair.primary.crash();
  await expectOutage(site);
  await site.pair.failOver();
};

/** The primary then has commits that the standby never gets, so none of them may have been acknowledged. */
const cancelCommitsAndPromote: Fault = async ({ pair }) => {
  await pair.standby.crash();
  for (let round = 0; round < 8; round++) await expect.poll(pair.cancelCommits).not.toHaveLength(0);
  await pair.primary.crash();
  await pair.standby.start();
  await pair.failOver();
};

export const FAULTS: Record<string, Fault> = {
  'kill a server': killServer,
  'freeze the server that holds the lock': freezeLockHolder,
  'restart PostgreSQL': restartPostgres,
  'freeze PostgreSQL': freezePostgres,
  'cut commits before they take effect': cutCommits('request'),
  'cut commits after they take effect': cutCommits('reply'),
  'promote the standby': promoteStandby,
  'cancel waits for the standby, and promote it': cancelCommitsAndPromote,
};
