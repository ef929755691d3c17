import { describe, expect, it } from 'vitest';
import { finishJob } from '../../../../../src/scheduler/commands/jobs.ts';
import { deleteProvider, patchProvider } from '../../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  bob,
  DAY,
  HOUR,
  hosts,
  job,
  lease,
  providersOf,
  Site,
} from '../../../../support/site.ts';

function starts(site) {
  return site
    .events()
    .filter(({ event }) => event === 'job.running')
    .map(({ record }) => record.name);
}

describe('a long job that must run in one piece', () => {
  it('keeps its place before a later one that can be shelved', () => {
    const site = new Site(hosts(1));
    site.submit(job({ durationSeconds: 60 }));
    const waiting = [site.submit(job({ durationSeconds: HOUR, onReclaim: 'requeue' })), site.submit()];
    site.runTo(60);
    expect(waiting.map((each) => site.job(each).status)).toEqual(['running', 'queued']);
  });
});

describe('the order of the queue', () => {
  it('is that of submission among equal jobs of one project', () => {
    const site = new Site(hosts(1));
    for (const name of 'abcde') site.submit(job({ name, durationSeconds: 60 }));
    site.runTo(HOUR);
    expect(starts(site).join('')).toBe('abcde');
  });

  it.each([
    ['another project', bob],
    ['the built-in project', admin],
  ])('gives a project its turns in the flood of %s, across a restart', (_, flooder) => {
    const site = new Site(hosts(1));
    for (const name of 'abcde') site.submit(job({ name, durationSeconds: 60 }), flooder);
    for (const name of 'XY') site.submit(job({ name, durationSeconds: 60 }), alice);
    site.restart();
    site.runTo(HOUR);
    expect(starts(site).join('')).toBe('aXbYcde');
  });

  it('gives projects turns at backfill while the head waits', () => {
    const site = new Site(hosts(2));
    site.submit(job({ name: '1', durationSeconds: HOUR }));
    site.submit(job({ name: '2', durationSeconds: 60 }));
    site.submit(job({ name: 'G', count: 2 }));
    site.runTo(1);
    for (const name of 'abc') site.submit(job({ name, durationSeconds: 60 }));
    site.submit(job({ name: 'X', count: 2 }), alice);
    site.runTo(61);
    site.submit(job({ name: 'Y', durationSeconds: 60 }), alice);
    site.runTo(HOUR - 1);
    expect(starts(site).join('')).toBe('12aYbc');
  });

  it('keeps the place of a shelved job, also before another project', () => {
    const site = new Site(hosts(1));
    site.book(lease(HOUR, 2 * HOUR));
    site.submit(job({ name: 'a' }));
    site.submit(job({ name: 'b' }));
    site.submit(job({ name: 'X' }), alice);
    site.runTo(DAY);
    expect(starts(site).join('')).toBe('aa');
  });

  it('does not let a short job lead a long one', () => {
    const site = new Site(hosts(1));
    site.submit(job({ name: '1', durationSeconds: HOUR }));
    site.submit(job({ name: 'L', durationSeconds: 2 * HOUR, onReclaim: 'requeue' }));
    site.submit(job({ name: 'S', durationSeconds: 60, onReclaim: 'requeue' }));
    site.runTo(DAY);
    expect(starts(site).join('')).toBe('1LS');
  });

  it('writes nothing for the jobs that stay', () => {
    const site = new Site(hosts(1));
    const [first, , ...staying] = Array.from({ length: 5 }, () => site.submit());
    site.call(finishJob, bob, first.id);
    expect(staying.map((each) => site.job(each).version)).toEqual([1, 1, 1]);
  });
});

describe('a shelved job', () => {
  it.each([
    ['any', ['h2']],
    ['same-host', []],
  ])('with resumeOn %s moves to %j', (resumeOn, elsewhere) => {
    const site = new Site(hosts(2));
    const made = site.submit(job({ resumeOn }));
    site.call(patchProvider, admin, 'h1', { status: 'down' });
    expect(providersOf(site.job(made))).toEqual(elsewhere);
  });

  it.each(['up', 'down'])('with same-host fails once its provider is removed while %s', (status) => {
    const site = new Site(hosts(2));
    const made = site.submit(job({ resumeOn: 'same-host' }));
    site.call(patchProvider, admin, 'h1', { status });
    site.call(deleteProvider, admin, 'h1');
    expect(site.job(made)).toMatchObject({ status: 'failed', reason: expect.stringContaining('h1') });
  });

  it('with same-host gets each copy back where it was', () => {
    const site = new Site(hosts(3));
    const made = site.submit(job({ resumeOn: 'same-host', count: 3, resources: { cpu: 4 } }));
    site.book(lease(HOUR, 2 * HOUR, { reservations: [{ where: 'name=h1' }] }));
    site.runTo(HOUR);
    expect(site.job(made).status).toBe('shelved');
    site.runTo(2 * HOUR);
    expect(providersOf(site.job(made))).toEqual(providersOf(made));
  });
});
