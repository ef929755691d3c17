import { describe, expect, it } from 'vitest';
import { patchProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import { outlooksOf } from '../../../src/scheduler/queries/job-outlook.ts';
import { admin, alice, HOUR, hosts, job, lease, Site, T0 } from '../../support/site.ts';

function outlooks(site, jobs) {
  return jobs
    .map(outlooksOf(site, jobs))
    .map((each) => each && [each.reason, each.expectedStart && each.expectedStart - T0]);
}

describe('a waiting job', () => {
  it('does not expect a job in a gap before the head that is too short for backfill', () => {
    const site = new Site(hosts(2));
    site.submit(job({ durationSeconds: 600 }));
    const waiting = [site.submit(job({ count: 2, durationSeconds: 100 })), site.submit()];
    const expected = waiting.map(outlooksOf(site, waiting)).map((outlook) => outlook?.expectedStart);
    site.runTo(700);
    expect(expected).toEqual([T0 + 600, site.job(waiting[1]!).run?.start]);
  });

  it('is expected when the jobs before it will have ended, with projects in turn', () => {
    const site = new Site(hosts(1));
    const jobs = [undefined, undefined, undefined, alice].map((who) =>
      site.submit(job({ durationSeconds: HOUR }), who),
    );
    const expected = outlooks(site, jobs);
    expect(expected).toEqual([
      undefined,
      ['other jobs are ahead of it in the queue', 2 * HOUR],
      ['other jobs are ahead of it in the queue', 3 * HOUR],
      ['the capacity that it needs is in use', HOUR],
    ]);
    site.runTo(4 * HOUR);
    expect(jobs.slice(1).map((each) => site.history(each)[1][1])).toEqual(
      expected.slice(1).map(([, time]) => time),
    );
  });

  it.each([
    ['is booked again too soon', (site) => site.book(lease(60, HOUR)), HOUR],
    ['is in use', (site) => site.book(lease(0, HOUR)), HOUR],
    ['no end in sight', (site) => site.submit(), null],
    ['could hold it are up', (site) => site.call(patchProvider, admin, 'h1', { status: 'down' }), null],
  ])('says "%s"', (words, block, start) => {
    const site = new Site(hosts(1));
    block(site);
    expect(outlooks(site, [site.submit()])).toEqual([[expect.stringContaining(words), start]]);
  });

  it('far back in the queue gets a reason and no time', () => {
    const site = new Site(hosts(1));
    const jobs = Array.from({ length: 60 }, () => site.submit(job({ durationSeconds: 60 })));
    expect(outlooks(site, jobs.slice(-1))).toEqual([['other jobs are ahead of it in the queue', null]]);
  });
});
