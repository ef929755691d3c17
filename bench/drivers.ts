import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, type NamedProviderRequest } from '../src/client/index.ts';
import type { Backend } from '../src/drivers/loop/backend.ts';
import { DEFAULT_RESYNC_SECONDS } from '../src/drivers/loop/flags.ts';
import { runDriver } from '../src/drivers/loop/run.ts';
import { ADMIN_TOKEN } from '../test/support/processes.ts';
import { type Benchmark, type Defer, interleave } from './support/benchmark.ts';
import { fillWithLeases, plainBookingMaker, realHosts } from './support/full-site.ts';
import { openLab } from './support/served-site.ts';

const AGENTS = 500;
const ROUNDS = 5;
const BOOKINGS = 2000;

/** A back end that asks the loop for what the agent asks, and does at once whatever is wanted. */
function obedientHost(host: NamedProviderRequest, onPass: () => void): Backend {
  return {
    onlyProvider: host.name,
    lookAheadSeconds: 3600,
    inventory: async () => [host],
    async enforce({ grants, report }) {
      for (const grant of grants)
        if (grant.want === 'present' || grant.want === 'absent') report(grant, { state: grant.want });
      onPass();
    },
  };
}

/** Runs the real loop for each host, all on one token. It resolves once each has made a pass. */
async function startAgents(defer: Defer, url: string, hosts: readonly NamedProviderRequest[]) {
  const { token } = await createClient({ url, token: ADMIN_TOKEN }).tokens.create({
    role: 'driver',
    driver: 'lab',
  });
  const folder = await mkdtemp(join(tmpdir(), 'leasehold-agents-'));
  defer(() => rm(folder, { recursive: true }));
  const seen = { requests: 0, warnings: [] as string[] };
  const counted: typeof fetch = (input, init) => {
    seen.requests++;
    return fetch(input, init);
  };
  const stops: (() => Promise<void>)[] = [];
  defer(() => Promise.all(stops.map((stop) => stop())));
  const start = (host: NamedProviderRequest) =>
    new Promise<void>((onPass, reject) => {
      const stopping = new AbortController();
      const settings = {
        client: createClient({ url, token: token!, fetch: counted }),
        backend: obedientHost(host, onPass),
        stateFile: join(folder, `${host.name}.json`),
        isDryRun: false,
        log: (level: string, message: string) => void (level === 'info' || seen.warnings.push(message)),
        now: () => Date.now() / 1000,
      };
      const running = runDriver(settings, DEFAULT_RESYNC_SECONDS, stopping.signal).catch(reject);
      stops.push(() => {
        stopping.abort();
        return running;
      });
    });
  await Promise.all(hosts.map(start));
  return seen;
}

/** Bookings a second on a full site with a driver on every host and agents that listen, against one with neither. */
export const drivers: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const hosts = realHosts();
  const [driven, bare] = await Promise.all([lab.site(0), lab.site(0)]);
  const drivenHosts = hosts.map((host) => ({ ...host, driver: 'lab' }));
  await Promise.all([fillWithLeases(driven, drivenHosts), fillWithLeases(bare, hosts)]);
  const agents = await startAgents(defer, driven.server().url, hosts.slice(0, AGENTS));
  const [forDriven, forBare] = [plainBookingMaker(), plainBookingMaker()];
  const [requestsBefore, startedMs] = [agents.requests, performance.now()];
  const rates = await interleave(
    ROUNDS,
    () => driven.book(forDriven(BOOKINGS)),
    () => bare.book(forBare(BOOKINGS)),
  );
  if (agents.warnings.length > 0) throw new Error(`An agent was in trouble: ${agents.warnings[0]}`);
  const seconds = Math.round((performance.now() - startedMs) / 1000);
  return [
    {
      work: `Bookings on ${hosts.length} hosts, 90% booked, with a driver on each and ${AGENTS} agents, against none`,
      unit: 'a second',
      ...rates,
      target: 0.5,
    },
    `The agents made ${agents.requests - requestsBefore} requests during ${(ROUNDS + 1) * BOOKINGS} bookings and ${seconds} s`,
  ];
};
