import { expect, test, vi } from 'vitest';
import { ADMIN_TOKEN, LEASEHOLD, run, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';
import { OUTSIDE } from './folder.ts';

/** From the Alibaba Cluster Trace Program: Weng et al., ATC 2023. */
const INVENTORY = `${OUTSIDE}/data/inventories/openb_node_list_all_node.csv`;
const CAPACITY = { hosts: 1523, cpu: 125_514, gpu: 6212 };
/** Both A10 hosts, so that the job has nowhere to go but the booked ones, and two slices. */
const BAG = ['-r', '2 hosts where model=A10', '-r', '2 x cpu=8,memory=32Gi,gpu=1 where model=T4'];
const STORY = 'job.running,job.reclaiming,job.shelved,lease.active';

/** The built command, logged in to a new, empty server. */
async function startSite() {
  const HOME = scratchFolder();
  const { url } = await forThisTest(startServe({ HOME }));
  const env = { HOME, LEASEHOLD_URL: url, LEASEHOLD_TOKEN: ADMIN_TOKEN, TZ: 'UTC' };
  const text = async (...args) => {
    const { code, out, err } = await run([...LEASEHOLD, ...args], { env });
    expect(code, err).toBe(0);
    return out;
  };
  return { text, json: async (...args) => JSON.parse(await text(...args, '--json')) };
}

test('a real cluster is imported, booked, lent and handed back', { timeout: 180_000 }, async () => {
  const { text, json } = await startSite();
  const reaches = (noun, name, status) =>
    vi.waitFor(async () => expect(await json(noun, 'show', name)).toMatchObject({ status }), {
      timeout: 60_000,
      interval: 500,
    });

  expect(await text('providers', 'import', INVENTORY)).toMatch(/1,523 hosts: 125,514 cpu, .* 6,212 gpu/);
  expect((await json('calendar')).capacity).toMatchObject(CAPACITY);
  expect((await json('providers', 'import', INVENTORY)).plan.unchanged).toHaveLength(CAPACITY.hosts);

  const booked = await json('book', ...BAG, '--start', 'in 30d', '--for', '3d', '--name', 'pretrain');
  const { slots } = await json('calendar', '--for', '60d');
  expect(slots.map(({ free }) => free.gpu)).toEqual([6212, 6208, 6212]);
  expect(slots[1]).toMatchObject({ start: booked.start, end: booked.end });

  const job = await json('jobs', 'submit', '--count', '2', '--where', 'model=A10', '--notice', '3s');
  const hostsOf = ({ allocations }) => allocations.map(({ provider }) => provider).sort();
  expect(job).toMatchObject({ status: 'running', expectedUntil: booked.start });
  expect(hostsOf(job)).toEqual(hostsOf(booked.reservations[0]));

  // Nobody can wait a month, so the date comes to the test. From here on only the tick acts.
  const { start } = await json('leases', 'edit', 'pretrain', '--start', 'in 15s');
  await reaches('leases', 'pretrain', 'active');
  expect(await json('jobs', 'show', job.id)).toMatchObject({
    status: 'shelved',
    allocations: [],
    reclaims: 1,
  });

  const { items: events } = await json('events', '--type', STORY);
  expect(events.map(({ type }) => type).join()).toBe(STORY);
  expect(events[1].data.deadline).toBe(start);
  expect(Date.parse(events[3].time) - Date.parse(start)).toBeGreaterThanOrEqual(0);
  expect(Date.parse(events[3].time) - Date.parse(start)).toBeLessThanOrEqual(2000);

  await text('leases', 'release', 'pretrain');
  await reaches('jobs', job.id, 'running');
});
