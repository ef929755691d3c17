import { expect, onTestFinished, test } from 'vitest';
import { isAlive, listProcesses, signalProcess } from '../../src/drivers/agent/processes.ts';
import { soon, useLab } from './agent-jobs-lab.ts';

const lab = useLab();

const COUNTER = `
  step=0
  [ -z "$LEASEHOLD_CHECKPOINT" ] || step=$(cat "$LEASEHOLD_CHECKPOINT")
  echo "from $step on $LEASEHOLD_HOSTS"
  [ "$step" = 0 ] || exit 0
  trap 'sleep 0.5; echo $step >saved; echo "$HOME/saved" >"$LEASEHOLD_CHECKPOINT_FILE"; exit 0' TERM
  step=41; echo ready
  while :; do sleep 0.1; done 2>/dev/null`;

/** A child, a child in a session of its own, and a daemon with no parent, session or environment to know it by. */
const STUBBORN = `
  trap '' TERM
  sleep 300 &
  setsid sleep 300 &
  (env -i setsid sleep 300 </dev/null >/dev/null 2>&1 &)
  echo ready; exec sleep 300`;

test('a process borrows a host, checkpoints on notice, and finishes through a second agent', async () => {
  const first = await lab.host(['pair=yes']);
  const job = await lab.submit({ where: 'pair=yes' }, { command: COUNTER, notice: '1m' });
  await soon(() => lab.log(job)).toContain('ready');
  const second = await lab.host(['pair=yes']);
  const lease = await lab.leaseNow(first);
  await soon(() => lab.status(job)).toBe('finished');
  expect(await lab.log(job)).toBe(`from 0 on ${first.name}\nready\nfrom 41 on ${second.name}\n`);
  expect(await lab.user.jobs.get(job.id)).toMatchObject({ reclaims: 1, exitCode: 0 });
  await soon(async () => (await lab.user.leases.get(lease.id)).status).toBe('active');
});

test('one that ignores SIGTERM has its notice, and is gone with all its children before the lease is active', async () => {
  const host = await lab.host();
  const job = await lab.submit(host, { command: STUBBORN, notice: '3s', onReclaim: 'stop' });
  await soon(() => lab.log(job)).toContain('ready');
  const lease = await lab.leaseNow(host);
  await soon(() => host.output).toContain('notice');
  expect(lab.processes()).toHaveLength(4);
  while ((await lab.user.leases.get(lease.id)).status !== 'active');
  expect(lab.processes()).toEqual([]);
  expect(await lab.status(job)).toBe('preempted');
});

test('the deadline is kept while the server is silent', async () => {
  const host = await lab.host();
  const job = await lab.submit(host, { command: STUBBORN, notice: '3s', onReclaim: 'stop' });
  await soon(() => lab.log(job)).toContain('ready');
  const lease = await lab.leaseNow(host);
  await soon(() => host.output).toContain('notice');
  void lab.server.stop('SIGSTOP');
  onTestFinished(() => void lab.server.stop('SIGCONT'));
  expect(lab.processes()).toHaveLength(4);
  await soon(lab.processes).toEqual([]);
  void lab.server.stop('SIGCONT');
  await soon(async () => (await lab.user.leases.get(lease.id)).status).toBe('active');
});

test('jobs outlive the agent, and are adopted with their logs and exit codes', async () => {
  const host = await lab.host();
  const until = (file) => ({
    command: `echo start | tee -a ${file}.runs; until [ -e ${file} ]; do sleep 0.1; done; echo end; exit 7`,
    resources: { memory: '64Mi' },
  });
  const [early, late] = [await lab.submit(host, until('a')), await lab.submit(host, until('b'))];
  for (const job of [early, late]) await soon(() => lab.log(job)).toBe('start\n');
  await host.kill();
  const keepers = listProcesses().filter(
    ({ pid, uid }) => uid === 0 && lab.processes().some(({ parent }) => parent === pid),
  );
  lab.touch('a');
  await soon(() => keepers.filter(isAlive)).toHaveLength(1);
  host.start();
  await soon(() => lab.status(early)).toBe('failed');
  expect(await lab.status(late)).toBe('running');
  lab.touch('b');
  await soon(() => lab.status(late)).toBe('failed');
  for (const job of [early, late]) {
    expect((await lab.user.jobs.get(job.id)).exitCode).toBe(7);
    expect(await lab.log(job)).toBe('start\nend\n');
  }
  expect(lab.inHome('a.runs') + lab.inHome('b.runs')).toBe('start\nstart\n');
});

test('a job whose keeper is killed fails, and leaves no process behind', async () => {
  const host = await lab.host();
  const job = await lab.submit(host, { command: 'setsid sleep 300 & echo $PPID; wait' });
  await soon(() => lab.log(job)).toMatch(/\d\n/);
  const pid = Number(await lab.log(job));
  signalProcess(listProcesses().find((each) => each.pid === pid)!, 'SIGKILL');
  await soon(() => lab.status(job)).toBe('failed');
  expect(lab.processes()).toEqual([]);
});
