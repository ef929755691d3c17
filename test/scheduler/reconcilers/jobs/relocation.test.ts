import { describe, expect, it } from 'vitest';
import { createJob, deleteJob, finishJob } from '../../../../src/scheduler/commands/jobs.ts';
import { deleteProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  bob,
  DAY,
  HOUR,
  host,
  hosts,
  job,
  lease,
  providersOf,
  Site,
} from '../../../support/site.ts';

const GPU_HOST = { resources: { cpu: 64, gpu: 8 } };
const NOTICE = 120;

function gpus(gpu, fields = {}) {
  return job({ resources: { gpu }, noticeSeconds: NOTICE, ...fields });
}

/** A site on which jobs of these numbers of GPUs run on each host, and the rest of each host is free. */
function scattered(sizesOnHosts: number[][], fields = {}) {
  const site = new Site(hosts(sizesOnHosts.length, GPU_HOST));
  const [running, fillers] = [[] as { id: string }[], [] as { id: string }[]];
  for (const sizes of sizesOnHosts) {
    for (const gpu of sizes)
      running.push(site.call(createJob, admin, gpus(gpu, { project: 'blue', ...fields })));
    fillers.push(site.submit(gpus(8 - sizes.reduce((sum, gpu) => sum + gpu))));
  }
  for (const { id } of fillers) site.call(finishJob, bob, id);
  return { site, running };
}

function reclaimsOf(site, jobs) {
  return jobs.map((each) => site.job(each).reclaims);
}

describe('a job that waits for GPUs which are free on two hosts', () => {
  it('starts once one running job has had its notice and moved', () => {
    const { site, running } = scattered([[4], [4]]);
    const waiting = site.submit(gpus(8));
    site.restart();
    site.runTo(DAY);
    expect(site.history(waiting).at(-1)).toEqual(['job.running', NOTICE]);
    expect(site.history(running[1]).slice(2)).toEqual([
      ['job.reclaiming', 0],
      ['job.shelved', NOTICE],
      ['job.running', NOTICE],
    ]);
    expect([...running, waiting].flatMap((each) => providersOf(site.job(each)))).toEqual(['h1', 'h1', 'h2']);
  });

  it('waits for the minimum run of the job that moves', () => {
    const { site } = scattered([[4], [4]], { minRunSeconds: 600 });
    const waiting = site.submit(gpus(8));
    site.runTo(DAY);
    expect(site.history(waiting).at(-1)).toEqual(['job.running', 600]);
  });

  it('moves several jobs to different hosts, each with GPUs of its own', () => {
    const { site, running } = scattered([[5], [6], [2, 2, 1]]);
    const waiting = site.submit(gpus(8));
    site.runTo(NOTICE);
    const all = [...running, waiting].map((each) => site.job(each));
    const items = all.flatMap(({ run }) =>
      run!.allocations.flatMap(({ provider, items }) => items!.gpu!.map((name) => provider + name)),
    );
    expect(new Set(items).size).toBe(24);
  });

  it.each([
    ['would lose their work', { onReclaim: 'requeue' }],
    ['must resume where they ran', { resumeOn: 'same-host' }],
    ['have a higher priority', { priority: 1 }],
    ['end soon anyway', { durationSeconds: 600 }],
  ])('disturbs no jobs that %s', (_, fields) => {
    const { site, running } = scattered([[4], [4]], fields);
    site.submit(gpus(8));
    site.runTo(HOUR - 1);
    expect(reclaimsOf(site, running)).toEqual([0, 0]);
  });

  it('disturbs no job that would have nowhere to go', () => {
    const { site, running } = scattered([[5], [5], [5]]);
    const waiting = site.submit(gpus(8));
    site.runTo(HOUR - 1);
    expect([site.job(waiting).status, ...reclaimsOf(site, running)]).toEqual(['queued', 0, 0, 0]);
  });
});

describe('the place to which a job moves', () => {
  it('is not lent to another job during the notice', () => {
    const { site, running } = scattered([[4], [4]]);
    site.submit(gpus(8));
    const later = site.submit(gpus(4), alice);
    site.runTo(NOTICE);
    expect([...running, later].map((each) => site.job(each).status)).toEqual([
      'running',
      'running',
      'queued',
    ]);
  });

  it('is lent again if the job ends instead', () => {
    const { site, running } = scattered([[4], [4]]);
    site.submit(gpus(8));
    const later = site.submit(gpus(4, { where: 'name=h1' }), alice);
    site.call(deleteJob, admin, running[1].id);
    expect(site.job(later).status).toBe('running');
  });

  it.each([
    ['is booked', (site) => site.book(lease(60, DAY, { reservations: [{ where: 'model=T4' }] }))],
    ['is removed', (site) => site.call(deleteProvider, admin, 'h2')],
  ])('leaves the job shelved if it %s meanwhile', (_, upset) => {
    const site = new Site([
      host('h1', { labels: { model: 'A100' } }),
      host('h2', { labels: { model: 'T4' } }),
    ]);
    const moving = site.submit(job({ noticeSeconds: NOTICE }));
    const waiting = site.submit(job({ where: 'model=A100' }));
    upset(site);
    site.runTo(NOTICE);
    expect(site.job(moving)).toMatchObject({ status: 'shelved', claim: null });
    expect(providersOf(site.job(waiting))).toEqual(['h1']);
  });

  it('must last as long as the one that it leaves', () => {
    const site = new Site(hosts(2));
    site.book(lease(HOUR, 2 * HOUR, { reservations: [{ where: 'name=h2' }] }));
    const running = site.submit();
    site.submit(job({ where: 'name=h1' }));
    expect(site.job(running).status).toBe('running');
  });
});
