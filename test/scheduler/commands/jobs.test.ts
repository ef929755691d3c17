import { describe, expect, it } from 'vitest';
import { guaranteedUntil } from '../../../src/model/job.ts';
import {
  createJob,
  deleteJob,
  finishJob,
  releaseJob,
  renewJob,
} from '../../../src/scheduler/commands/jobs.ts';
import {
  admin,
  bob,
  DAY,
  HOUR,
  hosts,
  job,
  lease,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../support/site.ts';

describe('a job', () => {
  it('runs in its reply, with the defaults, and says how long it is safe and expected to last', () => {
    const site = new Site(hosts(1));
    site.book(lease(HOUR, DAY));
    const made = site.submit();
    expect(made).toMatchObject({
      status: 'running',
      noticeSeconds: 120,
      minRunSeconds: 0,
      onReclaim: 'shelve',
      priority: 0,
    });
    expect([guaranteedUntil(made), made.run.expectedUntil]).toEqual([T0 + 120, T0 + HOUR]);
  });

  it.each([
    ['starts if it can outlast its notice', { noticeSeconds: 90 }, 'running'],
    ['starts if it can outlast its notice by one second', { noticeSeconds: 99 }, 'running'],
    ['waits if its notice would use the gap up', { noticeSeconds: 100 }, 'queued'],
    ['waits if its minRun would', { noticeSeconds: 0, minRunSeconds: 100 }, 'queued'],
    [
      'starts if its whole duration fits, whatever its notice',
      { noticeSeconds: 600, durationSeconds: 100 },
      'running',
    ],
    ['waits if neither holds', { noticeSeconds: 600, durationSeconds: 101 }, 'queued'],
    [
      'starts for part of its duration if it can be shelved',
      { noticeSeconds: 10, durationSeconds: DAY },
      'running',
    ],
  ])('%s', (_, fields, status) => {
    const site = new Site(hosts(1));
    site.book(lease(100, 200));
    expect(site.submit(job(fields)).status).toBe(status);
  });

  it('starts all its copies together', () => {
    const site = new Site(hosts(2));
    const first = site.submit();
    const gang = site.submit(job({ count: 2 }));
    expect([gang.status, providersOf(gang)]).toEqual(['queued', []]);
    site.call(finishJob, bob, first.id);
    expect(providersOf(site.job(gang)).sort()).toEqual(['h1', 'h2']);
  });

  it('goes where the calendar leaves it longest', () => {
    const site = new Site(hosts(3));
    for (const [name, start] of [
      ['h1', HOUR],
      ['h2', 3 * HOUR],
      ['h3', 2 * HOUR],
    ]) {
      site.book(lease(start, DAY, { reservations: [{ where: `name=${name}` }] }));
    }
    expect(providersOf(site.submit())).toEqual(['h2']);
  });

  it('starts before older jobs of lower priority', () => {
    const site = new Site(hosts(1));
    site.book(lease(0, 100));
    const waiting = [
      site.submit(job({ priority: -1 })),
      site.submit(),
      site.call(createJob, admin, job({ priority: 1 })),
    ];
    site.runTo(100);
    expect(waiting.map((each) => site.job(each).status)).toEqual(['queued', 'queued', 'running']);
  });

  it('expires once its runs add up to its duration', () => {
    const site = new Site(hosts(1));
    site.book(lease(100, 200));
    const made = site.submit(job({ noticeSeconds: 10, durationSeconds: 150 }));
    site.runTo(DAY);
    expect(site.history(made).at(-1)).toEqual(['job.expired', 250]);
  });

  it('expires when it is not renewed', () => {
    const site = new Site(hosts(1));
    const made = site.submit(job({ renewWithinSeconds: 60 }));
    site.runTo(50);
    site.call(renewJob, bob, made.id);
    site.runTo(DAY);
    expect(site.history(made).at(-1)).toEqual(['job.expired', 110]);
  });

  it.each([
    ['finished', finishJob],
    ['cancelled', deleteJob],
  ])('frees its capacity when %s, and may be told so again', (status, command) => {
    const site = new Site(hosts(1));
    const { id } = site.submit();
    const ended = site.call(command, bob, id);
    expect(ended).toMatchObject({ status, run: null });
    expect(site.call(command, bob, id)).toEqual(ended);
    expect(site.submit().status).toBe('running');
  });

  it.each([
    ['more hosts than there are', { count: 3 }, 'no-capacity'],
    ['a copy larger than any provider', { resources: { cpu: 9 } }, 'no-capacity'],
    ['a selector that matches nothing', { where: 'model=H100' }, 'no-capacity'],
    ['a notice over the cap', { noticeSeconds: 901 }, 'invalid-request'],
    ['a minRun over the cap', { minRunSeconds: 901 }, 'invalid-request'],
    ['a priority above 0 from a member', { priority: 1 }, 'forbidden'],
  ])('is refused for %s', (_, fields, code) => {
    expect(refusalOf(() => new Site(hosts(2)).submit(job(fields))).code).toBe(code);
  });

  it('cannot be released with no notice, or finished while it waits', () => {
    const site = new Site(hosts(1));
    const [running, queued] = [site.submit(), site.submit()];
    expect(refusalOf(() => site.call(releaseJob, bob, running.id)).code).toBe('conflict');
    expect(refusalOf(() => site.call(finishJob, bob, queued.id)).code).toBe('conflict');
  });
});
