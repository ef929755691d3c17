import { describe, expect, it } from 'vitest';
import { deleteJob, finishJob } from '../../../../src/scheduler/commands/jobs.ts';
import { outlooksOf } from '../../../../src/scheduler/queries/job-outlook.ts';
import { admin, alice, bob, DAY, HOUR, hosts, job, person, Site, T0 } from '../../../support/site.ts';

const amy = person('amy', 'red');
const GPUS = { resources: { cpu: 64, gpu: 8 } };
const NOTICE = 120;

function sweep(site: Site, caller, count: number, fields = {}) {
  return Array.from({ length: count }, () => site.submit(job({ name: caller.user, ...fields }), caller));
}

function running(site: Site) {
  const names = [...site.state.records.jobs.values()].flatMap(({ status, name }) =>
    status === 'running' ? name : [],
  );
  return names.sort().join(' ');
}

function starts(site: Site) {
  return site.events().flatMap(({ event, record }) => (event === 'job.running' ? record.name : []));
}

function notices(site: Site) {
  return site.events().filter(({ event }) => event === 'job.reclaiming').length;
}

describe.each([
  ['borrowed hosts', {}],
  ["the project's own hosts", { owner: 'red' }],
])('on %s, the people of a project', (_, fields) => {
  it('take turns at one host, across a restart', () => {
    const site = new Site(hosts(1, fields));
    sweep(site, alice, 4, { durationSeconds: 60 });
    sweep(site, amy, 2, { durationSeconds: 60 });
    site.restart();
    site.runTo(HOUR);
    expect(starts(site).join(' ')).toBe('alice amy alice amy alice alice');
  });

  it('are served by who holds the least, until they are level', () => {
    const site = new Site(hosts(4, fields));
    const first = sweep(site, alice, 8);
    sweep(site, amy, 8);
    for (const { id } of first.slice(0, 3)) site.call(finishJob, alice, id);
    expect(running(site)).toBe('alice alice amy amy');
    site.runTo(DAY);
    expect(notices(site)).toBe(0);
  });

  it('do not starve a large job of someone who holds more', () => {
    const site = new Site(hosts(4, fields), { fairShareAfterSeconds: null });
    sweep(site, alice, 1);
    for (const durationSeconds of [100, 200, 300]) sweep(site, amy, 1, { durationSeconds });
    const [gang] = sweep(site, alice, 1, { count: 3, durationSeconds: 60 });
    sweep(site, amy, 40, { durationSeconds: 300 });
    site.runTo(900);
    expect(site.job(gang).status).toBe('expired');
  });

  it('get their fair share', () => {
    const site = new Site(hosts(4, fields));
    sweep(site, alice, 6);
    sweep(site, amy, 6);
    site.runTo(DAY);
    expect([running(site), notices(site)]).toEqual(['alice alice amy amy', 2]);
  });
});

describe('fair share', () => {
  it('gives notice once a job has run for an hour, and then starts the job that waits', () => {
    const site = new Site(hosts(2));
    const [, younger] = sweep(site, alice, 2);
    site.runTo(600);
    const [waiting] = sweep(site, bob, 1);
    expect(outlooksOf(site, [waiting])(site.job(waiting))?.reason).toContain('give way');
    site.restart();
    site.runTo(DAY);
    expect(site.history(younger).slice(2)).toEqual([
      ['job.reclaiming', HOUR],
      ['job.shelved', HOUR + NOTICE],
    ]);
    expect(site.job(waiting).run?.start).toBe(T0 + HOUR + NOTICE);
  });

  it('keeps minRun', () => {
    const site = new Site(hosts(2), { fairShareAfterSeconds: 10 });
    sweep(site, alice, 2, { minRunSeconds: 600 });
    const [waiting] = sweep(site, bob, 1);
    site.runTo(DAY);
    expect(site.job(waiting).run?.start).toBe(T0 + 600);
  });

  it.each([
    ['it is off', 2, {}, { fairShareAfterSeconds: null }, {}],
    ['the shares would only change places', 1, {}, {}, {}],
    ['the jobs cannot be shelved', 2, { onReclaim: 'requeue' }, {}, {}],
    ['the jobs have another priority', 2, { priority: -1 }, {}, {}],
    ['the jobs are on hosts that their project owns', 2, {}, {}, { owner: 'red' }],
  ])('takes nothing if %s', (_, count, fields, policy, hostFields) => {
    const site = new Site(hosts(count, hostFields), policy);
    sweep(site, alice, count, fields);
    sweep(site, bob, 2);
    site.runTo(DAY);
    expect(notices(site)).toBe(0);
  });

  it('divides between projects first, and takes from the person who has most', () => {
    const site = new Site(hosts(1, GPUS));
    const gpu = { resources: { gpu: 1 } };
    sweep(site, alice, 6, gpu);
    sweep(site, amy, 2, gpu);
    sweep(site, bob, 8, gpu);
    site.runTo(DAY);
    expect([running(site), notices(site)]).toEqual(['alice alice amy amy bob bob bob bob', 4]);
  });

  it('clears several hosts for a gang', () => {
    const site = new Site(hosts(5));
    sweep(site, alice, 5);
    sweep(site, bob, 2, { count: 2 });
    site.runTo(DAY);
    expect(running(site)).toBe('alice alice alice bob');
  });

  it('does not pass a host back and forth between large jobs and a sweep', () => {
    const site = new Site(hosts(3, GPUS));
    sweep(site, alice, 1, { onReclaim: 'stop' });
    sweep(site, bob, 30, { count: 2 });
    site.runTo(60);
    sweep(site, alice, 100, { resources: { gpu: 4 } });
    site.runTo(7 * DAY);
    expect([running(site), notices(site)]).toEqual(['alice bob', 5]);
  });

  it('gives the place back if the job that claimed it is cancelled', () => {
    const site = new Site(hosts(2));
    sweep(site, alice, 2);
    const [waiting] = sweep(site, bob, 1);
    site.runTo(HOUR + 1);
    site.call(deleteJob, admin, waiting.id);
    site.runTo(DAY);
    expect([running(site), notices(site)]).toEqual(['alice alice', 1]);
  });

  it('spreads a large change over several seconds', () => {
    const site = new Site(hosts(250));
    for (const caller of [alice, bob]) sweep(site, caller, 250);
    site.runTo(HOUR);
    expect(notices(site)).toBe(80);
    site.runTo(HOUR + 1);
    expect(notices(site)).toBe(125);
  });

  it('clears a crowded host a part at a time', () => {
    const site = new Site(hosts(1, { resources: { cpu: 80 } }));
    for (const caller of [alice, bob]) sweep(site, caller, 80, { resources: { cpu: 1 } });
    site.runTo(HOUR);
    expect(notices(site)).toBe(32);
    site.runTo(DAY);
    expect(notices(site)).toBe(40);
  });
});
