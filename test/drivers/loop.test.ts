import { readFile, writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { Reconciler } from '../../src/drivers/loop/reconciler.ts';
import { runDriver } from '../../src/drivers/loop/run.ts';
import { loadSnapshot } from '../../src/drivers/loop/snapshot.ts';
import { at, openTestApp } from '../support/app.ts';
import { openTestDriver } from '../support/driver.ts';

/** The simplest back end: machines that are a list, and workloads that are a set. */
function machines(...names) {
  const backend = {
    names,
    running: new Set<string>(),
    inventory: async () => backend.names.map((name) => ({ name, resources: { cpu: 4 } })),
    async enforce({ grants, act, report }) {
      for (const grant of grants) {
        const isThere = backend.running.has(grant.id);
        if (grant.want === 'present' && !isThere)
          await act('start', async () => backend.running.add(grant.id));
        if (grant.want === 'absent' && isThere)
          await act('stop', async () => backend.running.delete(grant.id));
        if (grant.want !== 'upcoming')
          report(grant, { state: backend.running.has(grant.id) ? 'present' : 'absent' });
      }
    },
  };
  return backend;
}

async function driven(backend = machines('m1'), options = {}) {
  const site = await openTestApp();
  const driver = await openTestDriver(site, backend, options);
  await driver.round();
  const statuses = async () =>
    (await site.admin.providers.list()).items.map(({ name, status }) => `${name} ${status}`);
  return { ...site, backend, driver, statuses };
}

const NOW_FOR_AN_HOUR = { start: 'now', duration: '1h', reservations: [{}] };

test('the inventory is pushed when it changes or drifts, and a lost provider goes down', async () => {
  const { admin, backend, driver, statuses } = await driven(machines('m1', 'm2'));
  await driver.round();
  expect(driver.lines).toEqual(['push 2 providers']);
  backend.names = ['m1', 'm3'];
  await admin.providers.delete('m1');
  await driver.round();
  expect(await statuses()).toEqual(['m1 up', 'm2 down', 'm3 up']);
});

test("a name that is another's keeps no other provider out", async () => {
  const { admin, backend, driver, statuses } = await driven();
  await admin.providers.put('taken');
  backend.names = ['m1', 'taken', 'm2'];
  await driver.round();
  expect(await statuses()).toEqual(['m1 up', 'm2 up', 'taken up']);
  expect(driver.lines.filter((line) => line.includes('refuses taken'))).toHaveLength(1);
});

test('a lease becomes active, and drift is repaired', async () => {
  const { admin, backend, driver } = await driven();
  const { id } = await admin.leases.create(NOW_FOR_AN_HOUR);
  await driver.round();
  backend.running.clear();
  await driver.round();
  expect([(await admin.leases.get(id)).status, backend.running.size]).toEqual(['active', 1]);
});

test('restarted without the server, it ends a job at its deadline and leaves a lease past its end', async () => {
  const { admin, backend, clock, driver } = await driven(machines('m1', 'm2'));
  await admin.leases.create(NOW_FOR_AN_HOUR);
  await admin.jobs.create({ notice: '1m' });
  await driver.round();
  await admin.leases.create({ ...NOW_FOR_AN_HOUR, end: at(2), duration: undefined });
  await driver.round();
  driver.link.isCut = true;
  await driver.restart();
  clock.now += 2 * 3600;
  await driver.round();
  const left = (await admin.grants('lab').list()).items.filter(({ id }) => backend.running.has(id));
  expect(left.map(({ lease }) => typeof lease)).toEqual(['string']);
});

test('a dry run changes nothing on either side', async () => {
  const { driver, statuses } = await driven(machines('m1'), { isDryRun: true });
  expect([await statuses(), driver.lines[0]]).toEqual([[], 'would push m1 as up']);
});

test.each([false, true])(
  'a change wakes it long before its next resync (older server: %s)',
  async (isOlder) => {
    const { admin, backend, driver } = await driven();
    driver.link.isOlder = isOlder;
    const stop = new AbortController();
    const running = runDriver(driver.settings, 3600, stop.signal);
    const { seq } = await admin.leases.list();
    await admin.leases.create(NOW_FOR_AN_HOUR);
    for await (const _ of admin.events.follow({ after: seq, type: 'lease.active' })) break;
    stop.abort();
    await running;
    expect(backend.running.size).toBe(1);
  },
);

test('another kind of token is refused at the start', async () => {
  const { admin, driver } = await driven();
  await expect(
    runDriver({ ...driver.settings, client: admin }, 1, new AbortController().signal),
  ).rejects.toThrow('not a driver');
});

test('while it follows the server, a sync with nothing to send makes no call', async () => {
  const { admin, driver } = await driven({ ...machines('m1'), onlyProvider: 'm1', lookAheadSeconds: 3600 });
  const reconciler = new Reconciler(driver.settings);
  await reconciler.sync();
  driver.link.calls.length = 0;
  const stop = new AbortController();
  const following = reconciler.follow(() => stop.abort(), stop.signal);
  await admin.leases.create({ ...NOW_FOR_AN_HOUR, start: at(5) });
  expect(await reconciler.sync()).toBe(false);
  await admin.leases.create(NOW_FOR_AN_HOUR);
  await following;
  expect(driver.link.calls).toEqual(['GET changes']);
});

test('a gang is reported in one request, and its env is saved once', async () => {
  const { admin, driver } = await driven();
  await admin.jobs.create({ count: 20, resources: { cpu: 0.1 }, command: 'true', env: { KEY: 'the-value' } });
  driver.link.calls.length = 0;
  await driver.round();
  expect(driver.link.calls).toEqual(['GET changes', 'POST reports', 'GET changes']);
  const { stateFile } = driver.settings;
  expect((await readFile(stateFile, 'utf8')).match(/the-value/g)).toHaveLength(1);
  const { items: grants } = await admin.grants('lab').list();
  expect((await loadSnapshot(stateFile))!.grants).toEqual(grants);
  // The first release saved each grant whole.
  await writeFile(stateFile, JSON.stringify({ driver: 'lab', grants, providers: [] }));
  expect((await loadSnapshot(stateFile))!.grants).toEqual(grants);
});
