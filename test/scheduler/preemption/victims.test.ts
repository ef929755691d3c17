import { describe, expect, it } from 'vitest';
import { deleteJob } from '../../../src/scheduler/commands/jobs.ts';
import { bob, HOUR, hosts, job, lease, providersOf, Site } from '../../support/site.ts';

/** Submits the jobs a second apart, books the lease, and tells how often each job has been reclaimed by its start. */
function reclaims(hostCount, jobs, reservation) {
  const site = new Site(hosts(hostCount));
  const submitted = jobs.map((fields, index) => {
    site.runTo(index);
    return site.submit(job(fields));
  });
  expect(submitted.map(({ status }) => status)).toEqual(jobs.map(() => 'running'));
  const booked = site.book(lease(HOUR, 2 * HOUR, { reservations: [reservation].flat() }));
  site.runTo(HOUR);
  expect(site.history(booked).at(-1)).toEqual(['lease.active', HOUR]);
  return submitted.map((each) => site.job(each).reclaims);
}

const cpus = (cpu, fields = {}) => ({ resources: { cpu }, ...fields });
const requeued = { onReclaim: 'requeue' };

describe('who gives way', () => {
  it.each([
    ['one large job rather than two small ones', 1, [cpus(4), cpus(2), cpus(2)], cpus(4), [1, 0, 0]],
    [
      'two of low priority rather than one above them',
      1,
      [cpus(4), cpus(2, { priority: -1 }), cpus(2, { priority: -1 })],
      cpus(4),
      [0, 1, 1],
    ],
    [
      'a job that is shelved rather than one that would lose its work',
      1,
      [cpus(4), cpus(4, requeued)],
      cpus(4),
      [1, 0],
    ],
    ['the job that has run least, where work is lost', 2, [requeued, requeued], {}, [0, 1]],
    ['the lowest priority, across hosts', 3, [{}, { priority: -1 }, {}], {}, [0, 1, 0]],
    ['a single job rather than a gang, for one host', 3, [{}, { count: 2 }], {}, [1, 0]],
    ['one gang rather than parts of two', 5, [{}, { count: 2 }, { count: 2 }], { count: 2 }, [0, 0, 1]],
    ['the job that frees just what idle hosts leave wanting', 6, [{ count: 3 }, {}], { count: 3 }, [0, 1]],
    [
      'only a gang that must leave another host anyway',
      2,
      [cpus(5, { count: 2 }), cpus(3, { where: 'name=h2', priority: -1 })],
      [{ where: 'name=h1' }, cpus(3, { where: 'name=h2' })],
      [1, 0],
    ],
  ])('is %s', (_, hostCount, jobs, reservation, expected) => {
    expect(reclaims(hostCount, jobs, reservation)).toEqual(expected);
  });
});

describe('a pending lease, when notice falls due', () => {
  function outlivedBy(reservation, policy = {}) {
    const site = new Site(hosts(2), policy);
    const booked = site.book(lease(HOUR, 2 * HOUR, { reservations: [{ prefer: 'cpu', ...reservation }] }));
    const [brief, lasting] = [site.submit(), site.submit()];
    expect(providersOf(lasting)).toEqual(providersOf(booked));
    site.call(deleteJob, bob, brief.id);
    site.runTo(HOUR);
    return {
      isMoved: `${providersOf(site.lease(booked))}` !== `${providersOf(booked)}`,
      reclaims: site.job(lasting).reclaims,
    };
  }

  it('moves to a host that has become idle, and spares the job', () => {
    expect(outlivedBy({})).toEqual({ isMoved: true, reclaims: 0 });
  });

  it('stays if it is pinned, or the site never moves leases', () => {
    expect(outlivedBy({ pinned: true })).toEqual({ isMoved: false, reclaims: 1 });
    expect(outlivedBy({}, { makeRoom: false })).toEqual({ isMoved: false, reclaims: 1 });
  });
});
