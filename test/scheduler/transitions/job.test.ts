import { describe, expect, it } from 'vitest';
import { finishJob } from '../../../src/scheduler/commands/jobs.ts';
import { endJob, giveNotice, startJob } from '../../../src/scheduler/transitions/job.ts';
import { bob, hosts, Site } from '../../support/site.ts';

describe('the table of job statuses', () => {
  it('does not let a job finish that never started', () => {
    const site = new Site(hosts(1));
    site.submit();
    const waiting = site.submit();
    expect(() => site.run((draft) => endJob(draft, waiting, 'finished', null))).toThrow(
      'cannot go from queued to finished',
    );
    expect(site.job(waiting)).toEqual(waiting);
  });

  it('does not start a running job a second time', () => {
    const site = new Site(hosts(1));
    const running = site.submit();
    expect(() => site.run((draft) => startJob(draft, running, running.run))).toThrow(
      'cannot go from running to running',
    );
  });

  it('judges by the stored status, so an old copy cannot bring an ended job back', () => {
    const site = new Site(hosts(1));
    const running = site.submit();
    const finishThenWarn = (draft) => {
      finishJob(draft, bob, running.id);
      giveNotice(draft, running, 'too late');
    };
    expect(() => site.run(finishThenWarn)).toThrow('cannot go from finished to reclaiming');
    expect(site.job(running)).toEqual(running);
  });
});
