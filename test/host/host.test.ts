// One host, from its install to its uninstall. Each test starts from what the one before it left.
import { expect, onTestFinished, test } from 'vitest';
import { installLine } from '../../src/model/host-commands.ts';
import { LEASEHOLD, launch, run } from '../support/processes.ts';
import { soon, useGuest } from './guest/guest.ts';
import { URL_IN_GUEST } from './guest/machine.ts';

const MI = 2 ** 20;
/** The minor of each GPU, by its name. */
const MINORS = [2, 3, 0, 1];
const EVERYTHING = { minors: [0, 1, 2, 3], control: true, cpus: '0-3', nodes: '0-1', memory: null };
const NO_GPU = { minors: [], control: false, memory: 2048 * MI };

const guest = useGuest();
let ada, ben, cyd;
let adasLease, bensLease;
/** What Ada reaches with her lease. */
let adasShare;

/** What the kernel lets an account's login reach. */
const reach = async (account: string, prefix = '') =>
  JSON.parse(await guest.as(account, `${prefix} open-gpus`));
const lastCron = async (account: string) =>
  JSON.parse(await guest.as('root', `tail -n 1 /tmp/cron.${account}`));
const isAlive = async (pid: string) => (await guest.attempt('root', `test -e /proc/${pid}/fd/0`)).code === 0;
const leaseStatus = async ({ id }) => (await guest.admin.leases.get(id)).status;
const jobStatus = async ({ id }) => (await guest.admin.jobs.get(id)).status;
const logOf = async ({ id }) => (await guest.admin.jobs.logs(id)).items.map(({ text }) => text).join('');
const gpu = (...names: number[]) => ({ items: { gpu: names.map(String) } });

function book(person, reservation) {
  return person.leases.create({ start: 'now', duration: '2h', reservations: [reservation] });
}

function resize(gpus: number[], resources) {
  const [{ id }] = adasLease.reservations;
  const reservations = [{ id, ...gpu(...gpus), resources: { gpu: gpus.length, ...resources } }];
  return ada.leases.update(adasLease.id, { reservations });
}

async function ended(job) {
  await soon(() => jobStatus(job)).toMatch(/finished|failed/);
  return { ...(await guest.admin.jobs.get(job.id)), log: await logOf(job) };
}

test('one line sets the host up, and leaves its administrator everything', async () => {
  const { token } = await guest.admin.tokens.create({ role: 'driver', driver: 'lab' });
  // Under emulation, a look for drift every five seconds would take most of the guest's time.
  const line = `${installLine(URL_IN_GUEST, token!)} --resync 20s`;
  expect(await guest.as('admin', line)).toContain('now enforces leases');
  expect(await guest.admin.providers.get('gpu1')).toMatchObject({
    items: { gpu: ['0', '1', '2', '3'] },
    numa: [{ cpus: [0, 1] }, { cpus: [2, 3] }],
  });
  expect(await reach('admin')).toMatchObject(EVERYTHING);
  // The agent takes up to a minute to see a lost card, so one is lost now and a later test looks.
  await guest.admin.providers.update('gpu1', { downGrace: '0s' });
  await guest.as('root', 'echo 3 >/run/lost-gpu');
  [ada, ben, cyd] = [await guest.person('ada'), await guest.person('ben'), await guest.person('cyd')];
});

test('two people are logged in together, and the kernel refuses each the other’s GPU', async () => {
  adasLease = await book(ada, { ...gpu(0), numa: true, resources: { gpu: 1, cpu: 1, memory: '400Mi' } });
  bensLease = await book(ben, { ...gpu(2), resources: { gpu: 1, cpu: 1, memory: '300Mi' } });
  for (const lease of [adasLease, bensLease]) await soon(() => leaseStatus(lease)).toBe('active');
  const lines = ['ada', 'cyd'].map((account) => `* * * * * ${account} open-gpus >>/tmp/cron.${account}`);
  await guest.as('root', `printf '%s\\n' '${lines.join("' '")}' >/etc/cron.d/gpus`);

  const [{ cell, cpus }] = adasLease.reservations[0].allocations[0].numa;
  adasShare = { minors: [MINORS[0]], control: true, cpus: `${cpus}`, nodes: `${cell}`, memory: 400 * MI };
  expect(await reach('ada')).toMatchObject(adasShare);
  const bens = await reach('ben');
  expect(bens).toMatchObject({ minors: [MINORS[2]], control: true, memory: 300 * MI });
  expect(['0', '1', '2', '3'].filter((cpu) => cpu !== adasShare.cpus)).toContain(bens.cpus);
  expect(await guest.as('root', 'pgrep -c -u ada,ben -x sshd')).toBe('2');
});

test('a login that PAM leaves in sshd’s own unit reaches no GPU', async () => {
  const prefix = `sh -c 'echo $$ >/sys/fs/cgroup/system.slice/ssh.service/cgroup.procs; exec $0'`;
  expect(await reach('root', prefix)).toMatchObject({ minors: [], group: '/system.slice/ssh.service' });
});

test('a user service and an at job reach only their account’s share', async () => {
  expect(await reach('ada', 'systemd-run --user --quiet --pipe')).toMatchObject(adasShare);
  await guest.as('ada', 'echo "open-gpus >at.json" | at now');
  await soon(async () => JSON.parse(await guest.as('ada', 'cat at.json'))).toMatchObject(adasShare);
});

test('a job reaches only its own GPU, though its account has leased another', async () => {
  const job = await ada.jobs.create({
    resources: { gpu: 1, cpu: 1, memory: '200Mi' },
    command: 'open-gpus; echo $CUDA_VISIBLE_DEVICES $LEASEHOLD_GPUS; exit 1',
  });
  const { log, ...outcome } = await ended(job);
  expect(outcome).toMatchObject({ status: 'failed', exitCode: 1 });
  const [reached, variables] = log.split('\n');
  const { cpus, ...rest } = JSON.parse(reached!);
  expect(rest).toMatchObject({ minors: [MINORS[1]], control: true, memory: 200 * MI });
  expect(cpus).toMatch(/^\d$/);
  expect([adasShare.cpus, (await reach('ben')).cpus]).not.toContain(cpus);
  expect(variables).toBe('0 GPU-00000001-0000-0000-0000-000000000000');
});

test('a job that fills /dev/shm is told that it ran out of memory', async () => {
  const job = await cyd.jobs.create({
    resources: { memory: '24Mi' },
    command: 'exec dd if=/dev/zero of=/dev/shm/fill bs=64k count=1000',
  });
  expect(await ended(job)).toMatchObject({ exitCode: 137, reason: expect.stringContaining('memory limit') });
});

test('a cron job reaches its account’s share, and with no lease no GPU', async () => {
  await soon(() => lastCron('ada')).toMatchObject(adasShare);
  await soon(() => lastCron('cyd')).toMatchObject(NO_GPU);
  await guest.as('root', 'rm /etc/cron.d/gpus');
});

test('a card that falls off the bus is down, and the others keep their names', async () => {
  await soon(() => guest.admin.providers.get('gpu1')).toMatchObject({
    items: { gpu: ['0', '1', '2'] },
    labels: { gpusDown: '3' },
  });
  expect(await reach('ada')).toMatchObject(adasShare);
});

test('an open login follows a resize, and a shrink frees the GPU before its next user starts', async () => {
  await resize([0, 1], { memory: '500Mi' });
  await soon(() => reach('ada')).toMatchObject({ minors: [MINORS[0], MINORS[1]], memory: 500 * MI });
  const [kept, given] = [
    await guest.as('ada', `hold-gpu ${MINORS[0]}`),
    await guest.as('ada', `hold-gpu ${MINORS[1]}`),
  ];
  const job = await cyd.jobs.create({
    resources: { gpu: 1 },
    command: `! test -e /proc/${given} && open-gpus`,
  });
  await resize([0], { memory: '400Mi' });
  const { status, log } = await ended(job);
  expect([status, JSON.parse(log).minors]).toEqual(['finished', [MINORS[1]]]);
  expect(await isAlive(kept)).toBe(true);
  expect(await reach('ada')).toMatchObject(adasShare);
});

test('the end of a lease leaves its holder no process, and then a login with no GPU', async () => {
  const pid = await guest.as('ben', `hold-gpu ${MINORS[2]}`);
  await ben.leases.delete(bensLease.id);
  await soon(() => leaseStatus(bensLease)).toBe('ended');
  expect(await isAlive(pid)).toBe(false);
  await soon(() => reach('ben')).toMatchObject(NO_GPU);
  expect(await run([...guest.ssh('cyd'), 'true'])).toMatchObject({ code: 255 });
});

let unfinished;

test('a job’s files in /dev/shm outlast its account’s last login, and an ended job’s are gone', async () => {
  unfinished = await ben.jobs.create({
    resources: { cpu: 1 },
    command: 'trap "exit 0" TERM; touch /dev/shm/ben; echo started; sleep 3600 & wait',
  });
  await soon(() => logOf(unfinished)).toBe('started\n');
  await guest.logOut('ben');
  await soon(() => guest.as('root', 'loginctl list-users')).not.toContain('ben');
  expect(await guest.as('root', 'ls /dev/shm')).toBe('ben');
});

test('a shell on a borrowed GPU is warned, and is gone before the next lease is active', async () => {
  const options = [
    'HostName=127.0.0.1',
    `Port=${guest.machine.sshPort}`,
    `IdentityFile=${guest.machine.folder}/key`,
    'StrictHostKeyChecking=no',
    'UserKnownHostsFile=/dev/null',
    'RequestTTY=force',
  ];
  const flags = [
    '--gpus',
    '1',
    '--cpus',
    '1',
    '--notice',
    '15s',
    ...options.flatMap((option) => ['-o', option]),
  ];
  const shell = launch(
    [...LEASEHOLD, 'shell', ...flags, '--', `open-gpus; hold-gpu ${MINORS[1]}; sleep 999`],
    {
      env: { LEASEHOLD_URL: guest.server.url, LEASEHOLD_TOKEN: cyd.token },
    },
  );
  onTestFinished(() => void shell.kill());
  let screen = '';
  for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (text) => (screen += text));
  const REACH_AND_PID = /(\{.*\})\s+(\d+)\s/;
  await soon(() => screen).toMatch(REACH_AND_PID);
  const [, reached, pid] = REACH_AND_PID.exec(screen)!;
  expect(JSON.parse(reached!)).toMatchObject({ minors: [MINORS[1]], cpus: expect.stringMatching(/^\d$/) });

  const next = await book(ben, { ...gpu(1, 2), resources: { gpu: 2 } });
  await soon(() => screen).toContain('your shell on gpu1 ends in');
  await soon(() => leaseStatus(next)).toBe('active');
  expect(await isAlive(pid!)).toBe(false);
  await soon(() => shell.exitCode).not.toBeNull();
  // This lease ends while the agent is away, in the next test.
  bensLease = next;
});

test('after a reboot nobody has a GPU until the agent is back, and an administrator can log in', async () => {
  await guest.as('root', 'systemctl --quiet disable --no-reload leasehold-agent');
  await guest.reboot();
  await ben.leases.delete(bensLease.id);
  expect(await reach('admin')).toMatchObject(EVERYTHING);
  expect(await reach('ada')).toMatchObject(NO_GPU);
  await guest.as('admin', 'sudo systemctl start leasehold-agent');
  await soon(() => reach('ada')).toMatchObject(adasShare);
  await soon(() => leaseStatus(bensLease)).toBe('ended');
  await soon(() => reach('ben')).toMatchObject(NO_GPU);
  expect((await guest.admin.providers.get('gpu1')).items.gpu).toEqual(['0', '1', '2', '3']);
});

test('a job that exited with 0 at the shutdown has not finished', async () => {
  expect(await ended(unfinished)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('the host was restarted'),
  });
});

test('an account that is made exempt is freed while it is logged in', async () => {
  await guest.as('root', 'gpasswd --add ben leasehold-exempt');
  await soon(() => reach('ben')).toMatchObject(EVERYTHING);
});

test('an uninstall frees an open login', async () => {
  await guest.as('admin', 'sudo leasehold agent uninstall');
  expect(await reach('ada')).toMatchObject(EVERYTHING);
});
