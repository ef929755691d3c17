import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { SlurmBackend } from '../../src/drivers/slurm/backend.ts';
import { readJobs, readReservations } from '../../src/drivers/slurm/cluster.ts';
import { slurmPrograms } from '../../src/drivers/slurm/programs.ts';
import { formatInstant } from '../../src/model/time/instants.ts';
import { openTestApp } from '../support/app.ts';
import { openTestDriver } from '../support/driver.ts';
import { REAL_NODE, startSlurm } from '../support/slurm.ts';

export const HOUR = 3600;
const PATIENCE = { timeout: 20_000, interval: 100 };
const tag = randomBytes(3).toString('hex');
export const LOGINS = { ada: `lh-ada-${tag}`, bob: `lh-bob-${tag}` };

/** One real Slurm for a file's tests, with two throwaway accounts. It needs root. */
export function useSlurm() {
  let slurm: Awaited<ReturnType<typeof startSlurm>>;
  beforeAll(async () => {
    for (const login of Object.values(LOGINS))
      execFileSync('/usr/sbin/useradd', ['-M', '-s', '/bin/false', login]);
    const kept = 'CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=2 MemSpecLimit=1024';
    slurm = await startSlurm({
      settings: [`NodeName=spec State=CLOUD NodeAddr=127.0.0.1 RealMemory=4096 ${kept}`],
    });
  });
  afterAll(async () => {
    await slurm?.stop();
    for (const login of Object.values(LOGINS)) execFileSync('/usr/sbin/userdel', ['-f', login]);
  });
  return (options = {}) => openSite(slurm, options);
}

/** A fresh calendar and driver on it. Slurm keeps real time, so the calendar does too. `alter` garbles what Slurm is told. */
async function openSite(slurm, { alter = (argument) => argument, ...options }) {
  const began = Math.floor(Date.now() / 1000);
  const clock = {
    get now() {
      return Math.floor(Date.now() / 1000);
    },
    advance() {},
  };
  const site = await openTestApp({ clock });
  const programs = slurmPrograms({ ...slurm.env, TZ: 'Asia/Tokyo', SQUEUE_USERS: 'nobody' });
  const run = (program, ...args) => programs(program, ...args.map(alter));
  const warnings: string[] = [];
  const log = (_, message) => warnings.push(message);
  const backend = new SlurmBackend({ run, log, holder: 'login', outsiders: 'requeue', ...options });
  const driver = await openTestDriver(site, backend);
  const scontrol = (...args) => slurm.run('scontrol', ...args);

  async function person(name) {
    const client = await site.person(name, { [`${name}-lab`]: 'member' });
    await site.admin.users.put(name, {
      projects: { [`${name}-lab`]: 'member' },
      login: LOGINS[name] ?? name,
    });
    return client;
  }

  /** Takes rounds until what `look` gives is as expected. */
  const eventually = (look) =>
    expect.poll(async () => {
      await site.ledger.tick();
      await driver.round();
      return look();
    }, PATIENCE);

  onTestFinished(async () => {
    for (const { id } of await readJobs(run)) await run('scancel', id);
    await expect.poll(() => readJobs(run), PATIENCE).toEqual([]);
    for (const name of (await readReservations(run)).keys())
      await scontrol('delete', `ReservationName=${name}`);
  });
  await driver.round();

  return {
    ...site,
    slurm,
    backend,
    warnings,
    driver,
    scontrol,
    person,
    eventually,
    ada: await person('ada'),
    bob: await person('bob'),
    began,
    after: (seconds) => formatInstant(began + seconds),
    reservations: async () => [...(await readReservations(run)).values()],
    statusOf: async ({ id }) => (await site.admin.leases.get(id)).status,
    /** Starts a long job on the real node, and gives its id. */
    submit: (name, ...flags) =>
      slurm.run(
        'sbatch',
        '--parsable',
        `--uid=${LOGINS[name]}`,
        `--gid=${LOGINS[name]}`,
        '--chdir=/',
        '--output=/dev/null',
        `--nodelist=${REAL_NODE}`,
        '--wrap=exec sleep 100',
        ...flags,
      ),
    stateOf: (job) => slurm.run('squeue', '--noheader', '--states=all', `--jobs=${job}`, '--format=%T'),
  };
}

export function nameOf(lease, user = 'ada') {
  return `leasehold-${lease.id}-${LOGINS[user]}`;
}

export function on(node, more = {}) {
  return { reservations: [{ where: `name=${node}`, ...more }] };
}
