import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readProcessFile } from '../../src/drivers/agent/processes.ts';
import { run } from '../support/processes.ts';
import { soon, useLab } from './agent-jobs-lab.ts';

const lab = useLab();

async function outcome(host, fields) {
  const job = await lab.submit(host, fields);
  await soon(() => lab.status(job)).toMatch(/finished|failed/);
  return { ...(await lab.admin.jobs.get(job.id)), log: await lab.log(job) };
}

test('a job runs as its user, pinned, with its own variables and none of the agent’s', async () => {
  const host = await lab.host();
  const odd = `it's "$(id)" \`id\`\n\\`;
  const { log, status } = await outcome(host, {
    command: [
      'sh',
      '-c',
      'id -un; id -Gn; pwd; nproc; grep CapEff /proc/self/status; env >/dev/stderr; echo "$0"',
      '$HOME *',
    ],
    env: { ODD: odd, CUDA_VISIBLE_DEVICES: '3', PATH: '/usr/bin:/bin' },
    workdir: '/usr',
  });
  expect(status).toBe('finished');
  expect(log).toMatch(new RegExp(`^${lab.login}\n${lab.login} users\n/usr\n1\nCapEff:\t0+\n`));
  for (const line of [
    `ODD=${odd}`,
    'CUDA_VISIBLE_DEVICES=',
    'PATH=/usr/bin:/bin',
    'LEASEHOLD_RANK=0',
    '$HOME *',
  ])
    expect(log).toContain(`\n${line}\n`);
  expect(log).not.toMatch(/LEASEHOLD_(TOKEN|URL)/);

  // The loader complains once for each program that is started with this.
  const preloaded = await outcome(host, { command: ['true'], env: { LD_PRELOAD: '/none.so' } });
  expect(preloaded.log.match(/none\.so/g)).toHaveLength(1);

  const swapped = await outcome(host, { command: 'ln -sf /etc/hostname "$LEASEHOLD_CHECKPOINT_FILE"' });
  expect(swapped).toMatchObject({ status: 'failed', checkpoint: null });
  expect(await outcome(host, { command: ['pwd'], workdir: '/root' })).toMatchObject({
    exitCode: 126,
    log: expect.stringContaining('cannot enter the workdir /root'),
  });
  expect(await outcome(host, { command: ['no-such-program'] })).toMatchObject({
    exitCode: 127,
    log: expect.stringContaining('not found'),
  });
  expect(await outcome(host, { command: 'kill -KILL 0' })).toMatchObject({ exitCode: 137 });
  expect(await outcome(host, { command: 'setsid sleep 300 & pwd' })).toMatchObject({
    status: 'finished',
    log: `${lab.home}\n`,
  });
  expect(lab.processes()).toEqual([]);
});

test('a cancelled job is asked to stop, and one that will not is killed', async () => {
  const host = await lab.host();
  const command = "trap 'echo asked' TERM; echo ready; while :; do sleep 0.1; done 2>/dev/null";
  const job = await lab.submit(host, { command });
  await soon(() => lab.log(job)).toBe('ready\n');
  await lab.user.jobs.delete(job.id);
  await soon(() => lab.log(job)).toBe('ready\nasked\n');
  expect(lab.processes()).not.toEqual([]);
  await soon(lab.processes).toEqual([]);
});

test('a flood of output is kept within a bound, and its end arrives before the job does', async () => {
  const host = await lab.host();
  const folder = `${host.stateDir}/jobs/${host.name}`;
  const job = await lab.submit(host, {
    command:
      'until [ -e go ]; do sleep 0.1; done; head -c 21000000 /dev/zero; touch flooded; printf "é\\377 end"',
  });
  await soon(() => host.output).toContain('start job');
  await host.kill();
  lab.touch('go');
  await soon(() => existsSync(`${lab.home}/flooded`)).toBe(true);
  expect(Number.parseInt((await run(['du', '-sm', folder])).out, 10)).toBeLessThanOrEqual(17);
  host.start();
  await soon(() => lab.status(job)).toBe('finished');
  let page = await lab.user.jobs.logs(job.id);
  while (page.next) page = await lab.user.jobs.logs(job.id, { cursor: page.next });
  expect(page.items.at(-1)!.text.slice(-8)).toBe('??é? end');
});

test('a dry run says what it would start, and starts nothing', async () => {
  const host = await lab.host();
  await host.kill();
  const job = await lab.submit(host, { command: 'touch ran' });
  const { out, code } = await run([...host.command, '--dry-run'], host);
  expect([code, out]).toEqual([0, expect.stringContaining(`would start job ${job.id} as ${lab.login}`)]);
  expect([`${lab.home}/ran`, `${host.stateDir}/jobs`].filter(existsSync)).toEqual([]);
});

test('a job is moved off the CPU that a later lease is pinned to', async () => {
  const host = await lab.host();
  const job = await lab.submit(host, { command: 'echo ready; exec sleep 300' });
  await soon(() => lab.log(job)).toBe('ready\n');
  const pin = () => readProcessFile(lab.processes()[0]!.pid, 'status')!.match(/Cpus_allowed_list:\s(.*)/)![1];
  const before = pin();
  const { reservations } = await lab.user.leases.create({
    start: 'now',
    duration: '1h',
    reservations: [{ where: host.where, resources: { cpu: 1 }, numa: true }],
  });
  expect(reservations[0]!.allocations[0]!.numa![0]!.cpus).toEqual([Number(before)]);
  await soon(pin).not.toBe(before);
  await lab.user.jobs.delete(job.id);
});

test('a host that cannot write its state blames itself, and the job waits for another', async () => {
  const host = await lab.host();
  writeFileSync(`${host.stateDir}/jobs`, 'a file is in the way of the folder');
  const job = await lab.submit(host, { command: 'true' });
  await soon(() => lab.user.jobs.get(job.id)).toMatchObject({
    status: 'queued',
    failures: [{ provider: host.name }],
  });
  await lab.user.jobs.delete(job.id);
});

test('a gang starts in the folder that it carries, with its secret and a place to meet', async () => {
  const host = await lab.host();
  const archive = execFileSync('tar', ['-czC', '/etc', 'debian_version']);
  const folder: string[] = [];
  for (const piece of [archive.subarray(0, 50), archive.subarray(50)])
    folder.push((await lab.user.uploads.create({ data: piece.toString('base64') })).id);
  const { id, log, status } = await outcome(host, {
    count: 2,
    resources: { cpu: 0.5 },
    folder,
    secretEnv: { KEY: 'hunter2' },
    command: 'echo "$PWD $(ls) $KEY $MASTER_ADDR:$MASTER_PORT"',
  });
  expect(status).toBe('finished');
  const line = `${lab.home}/leasehold/${id} debian_version hunter2 ${host.name}:2\\d{4}\n`;
  expect(log).toMatch(new RegExp(`^(${line})\\1$`));
});
