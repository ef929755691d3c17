import { expect, test } from 'vitest';
import { openTestApp } from '../../support/app.ts';

test('PATCH merges into a provider, and PUT replaces it', async () => {
  const { admin } = await openTestApp();
  await admin.providers.put('a', {
    resources: { cpu: 8, gpu: 2 },
    labels: { rack: 'r1', old: true },
    cleaningTime: '5m',
  });
  expect(
    await admin.providers.update('a', { resources: { gpu: null, memory: '1Gi' }, labels: { old: null } }),
  ).toEqual({
    name: 'a',
    kind: 'host',
    status: 'up',
    resources: { cpu: 8, memory: 2 ** 30 },
    labels: { rack: 'r1' },
    cleaningTime: 'PT5M',
    reclaimMargin: 'PT0S',
    items: {},
    downItems: {},
    numa: [],
    attachedTo: null,
    owned: false,
    owner: null,
    openWithin: 'PT0S',
    driver: null,
    confirmWithin: 'PT5M',
    downGrace: 'PT5M',
    grace: null,
    quarantine: null,
    version: 2,
  });
  const { labels, cleaningTime, version } = await admin.providers.put('a', { resources: { cpu: 4 } });
  expect([labels, cleaningTime, version]).toEqual([{}, 'PT0S', 3]);
});

test('many providers are stored together or not at all', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  await expect(admin.providers.putMany([{ name: 'x' }, { name: 'y' }, { name: 'x' }])).rejects.toMatchObject({
    problem: { errors: [{ path: 'items.2.name' }] },
  });
  expect((await admin.providers.list()).items).toHaveLength(1);
  expect(await hosts(3)).toMatchObject({ created: 2, items: { length: 3 } });
});

test('a selector picks providers by name, class and label', async () => {
  const { admin } = await openTestApp();
  await admin.providers.putMany([
    { name: 'a', resources: { memory: '512Gi' }, labels: { model: 'Xeon Gold' } },
    { name: 'b', resources: { memory: '64Gi' }, labels: { model: 'Xeon Gold' } },
    { name: 'c', resources: { memory: '512Gi' } },
  ]);
  const { items } = await admin.providers.list({ where: 'memory>=256Gi,model="Xeon Gold",name in (a,b,c)' });
  expect(items.map(({ name }) => name)).toEqual(['a']);
});

test('providers can be listed by part of their name, and by status', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(11);
  await admin.providers.update('h10', { status: 'draining' });
  const names = async (query) => (await admin.providers.list(query)).items.map(({ name }) => name);
  expect(await names({ search: 'H1' })).toEqual(['h1', 'h10', 'h11']);
  expect(await names({ search: '1', status: 'draining' })).toEqual(['h10']);
});
