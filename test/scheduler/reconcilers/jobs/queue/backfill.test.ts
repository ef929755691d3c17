import { describe, expect, it } from 'vitest';
import { createJob, deleteJob, finishJob } from '../../../../../src/scheduler/commands/jobs.ts';
import { patchProvider } from '../../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  bob,
  DAY,
  HOUR,
  hosts,
  job,
  lease,
  MINUTE,
  providersOf,
  Site,
} from '../../../../support/site.ts';

/** A gang of two waits for a job that holds one of two hosts. */
function blockedGang(durationSeconds?: number) {
  const site = new Site(hosts(2));
  const blocker = site.submit(job({ durationSeconds }));
  return { site, blocker, gang: site.submit(job({ count: 2 })) };
}

function startOf(site, made) {
  return site.history(made).find(([event]) => event === 'job.running')?.[1];
}

describe('a job with a duration', () => {
  it.each([
    [0, 'h2'],
    [1, 'h2'],
    [2, 'h1'],
  ])(
    'leaves the longer gap only when gaps are scarce: with %i waiting and two gaps it goes to %s',
    (waiting, name) => {
      const site = new Site(hosts(2));
      site.book(lease(HOUR, 2 * HOUR, { reservations: [{ where: 'name=h1' }] }));
      for (let made = 0; made < waiting; made++)
        site.submit(job({ count: 2, durationSeconds: 2 * HOUR, onReclaim: 'requeue' }));
      expect(providersOf(site.submit(job({ durationSeconds: 60 })))).toEqual([name]);
    },
  );
});

describe('behind a head with a start', () => {
  it.each([
    ['a job that ends in time runs', 600, { durationSeconds: 600 }, 'running'],
    ['a job that would end a second late waits', 600, { durationSeconds: 601 }, 'queued'],
    ['a job with no duration waits if it could not have a turn', 600, {}, 'queued'],
    ['a job with no duration runs if it can', HOUR, {}, 'running'],
    ['a job that can be shelved uses part of its duration', HOUR, { durationSeconds: DAY }, 'running'],
    ['one that would lose its work does not', HOUR, { durationSeconds: DAY, onReclaim: 'requeue' }, 'queued'],
  ])('%s, and the head is on time', (_, seconds, fields, status) => {
    const { site, gang } = blockedGang(seconds);
    expect(site.submit(job(fields)).status).toBe(status);
    site.runTo(DAY);
    expect(startOf(site, gang)).toBe(seconds);
  });

  it('a long job takes what the head does not need', () => {
    const site = new Site(hosts(3));
    site.submit(job({ count: 2, durationSeconds: 60 }));
    site.submit(job({ count: 2 }));
    expect(site.submit(job({ durationSeconds: DAY, onReclaim: 'requeue' })).status).toBe('running');
  });

  it('jobs on part of a host leave the head its share of a host', () => {
    const site = new Site(hosts(1));
    site.submit(job({ resources: { cpu: 4 }, durationSeconds: 60 }));
    site.submit(job({ resources: { cpu: 6 } }));
    const later = [2, 1].map((cpu) => site.submit(job({ resources: { cpu } })).status);
    expect(later).toEqual(['running', 'queued']);
  });

  it('a job with another selector does not delay it', () => {
    const { site } = blockedGang(60);
    expect(site.submit(job({ where: 'name=h2' })).status).toBe('queued');
  });

  it('a higher priority is not held back', () => {
    const { site } = blockedGang(60);
    expect(site.call(createJob, admin, job({ priority: 1, where: 'name=h2' })).status).toBe('running');
  });

  it('what was kept for it is free once the head is cancelled', () => {
    const { site, gang } = blockedGang(60);
    const later = site.submit();
    site.call(deleteJob, bob, gang.id);
    expect(site.job(later).status).toBe('running');
  });
});

describe('a head that waits for jobs with no duration', () => {
  it('is not starved by an endless stream of them', () => {
    const { site, blocker, gang } = blockedGang();
    const stream = [blocker, site.submit()];
    for (let round = 0; round < 2; round++) {
      stream.push(site.submit());
      site.call(finishJob, bob, stream[round].id);
    }
    expect(site.job(gang).status).toBe('running');
  });

  it('recalls one that overtook it, after 15 minutes and with notice', () => {
    const { site, blocker, gang } = blockedGang();
    const later = site.submit();
    site.call(finishJob, bob, blocker.id);
    site.restart();
    site.runTo(DAY);
    expect(site.history(later).slice(2)).toEqual([
      ['job.reclaiming', 13 * MINUTE - 1],
      ['job.shelved', 15 * MINUTE - 1],
    ]);
    expect(startOf(site, gang)).toBe(15 * MINUTE - 1);
  });

  it('disturbs nobody while a job from before it still runs', () => {
    const { site } = blockedGang();
    const later = site.submit();
    site.runTo(DAY);
    expect(site.job(later)).toMatchObject({ status: 'running', reclaims: 0 });
  });
});

describe('a head that cannot start soon', () => {
  it.each([
    ['a host that is down', (site) => site.call(patchProvider, admin, 'h3', { status: 'down' })],
    ['a long lease', (site) => site.book(lease(0, 30 * DAY, { reservations: [{ where: 'name=h3' }] }))],
  ])('for %s idles nothing, and leaves the next large job its start', (_, block) => {
    const site = new Site(hosts(3));
    block(site);
    site.submit(job({ count: 3 }));
    expect(providersOf(site.submit(job({ durationSeconds: 60 })))).toEqual(['h1']);
    const next = site.submit(job({ count: 2 }));
    site.submit();
    site.runTo(60);
    expect(site.job(next).status).toBe('running');
  });
});
