import { expect, test } from 'vitest';
import { planImport } from '../../src/importers/plan.ts';
import { providersRequest } from '../../src/model/wire/providers.ts';
import { providersIn, read, refusalOf } from './support.ts';

const STORED = {
  name: 'n1',
  kind: 'host',
  status: 'draining',
  resources: { cpu: 8, gpu: 2, disk: 4096 },
  labels: { rack: 'r1', vram: 80, Owner: 'bio' },
  cleaningTime: 'PT5M',
  owner: 'bio',
  openWithin: 'PT4H',
  reclaimMargin: 'PT0S',
  items: {},
  downItems: { gpu: ['1'] },
  numa: [{ cpus: [0, 1], memory: 0 }],
  attachedTo: null,
  driver: 'lab',
  confirmWithin: 'PT2M',
  downGrace: 'PT1M',
  version: 3,
};

const planFor = (file, providers = [STORED]) => planImport(read(file).entries, providers);

test('importing again keeps what the file has no column for', () => {
  const { items } = planFor('name,cpu,status\nn1,16,');
  expect(providersRequest.parse({ items }).items).toEqual([
    {
      name: 'n1',
      kind: 'host',
      status: 'draining',
      resources: { cpu: 16_000, gpu: 2000, disk: 4096 },
      labels: STORED.labels,
      cleaningSeconds: 300,
      driver: 'lab',
      confirmWithinSeconds: 120,
      downGraceSeconds: 60,
      reclaimMarginSeconds: 0,
      items: {},
      downItems: STORED.downItems,
      numa: STORED.numa,
      attachedTo: null,
      owner: 'bio',
      openWithinSeconds: 14_400,
      ifVersion: 3,
    },
  ]);
});

test('an empty cell removes an amount or a label', () => {
  expect(planFor('name,gpu,rack\nn1,,').plan.changed[0].differences).toEqual([
    { field: 'resources.gpu', from: 2, to: null },
    { field: 'labels.rack', from: 'r1', to: null },
    { field: 'downItems.gpu', from: '["1"]', to: null },
  ]);
});

test('only what is new or changed is sent', () => {
  const { plan, items } = planFor('name,cpu,vram\nn[1-2],8,80', [STORED, { ...STORED, name: 'old' }]);
  expect(plan).toEqual({ created: ['n2'], changed: [], respelled: [], unchanged: ['n1'], unlisted: ['old'] });
  expect(items.map(({ name }) => name)).toEqual(['n2']);
});

test('a key that a JSON record lacks is left alone', () => {
  expect(planFor('[{"name":"n1"},{"name":"n2","gpu":1}]').plan.unchanged).toEqual(['n1']);
});

test('the API’s own listing reads back unchanged', () => {
  const stored = { ...STORED, resources: { cpu: 1.125, memory: 2 ** 30, FPGA: 1, my_cpus: 2 } };
  expect(planFor(JSON.stringify({ items: [stored] }), [stored]).plan.unchanged).toEqual(['n1']);
});

const HOST = { ...STORED, resources: { cpu: 8, gpu: 2 } };
const POOL = {
  ...STORED,
  name: 'net',
  kind: 'pool',
  resources: { ip: 2, seat: 2, key: 3 },
  items: { ip: ['203.0.113.7', '203.0.113.8'], seat: ['a', 'b'], key: ['x,y', '[z]', ' w'] },
  downItems: { seat: ['b'] },
  numa: [],
  attachedTo: 'rack in (r1,r2)',
};

test.each([
  ['a listing', { items: [HOST, POOL], next: null }, [HOST, POOL]],
  ['one provider', HOST, [HOST]],
])('%s brings its items, cells and attachments to an empty site', (_, file, providers) => {
  expect(providersIn(JSON.stringify(file))).toEqual(providers.map(({ version: _, ...rest }) => rest));
  expect(planFor(JSON.stringify(file), providers).items).toEqual([]);
});

test('a table names items between commas, which gives their amount', () => {
  expect(planFor('name,items.seat\nnet,"a, c, d"', [POOL]).items).toMatchObject([
    { resources: { seat: 3 }, items: { ...POOL.items, seat: ['a', 'c', 'd'] }, attachedTo: POOL.attachedTo },
  ]);
});

test('a class that is removed takes its names and its faults with it', () => {
  const [pool] = planFor('name,resources.seat\nnet,', [POOL]).items;
  expect([Object.keys(pool.items), pool.downItems]).toEqual([['ip', 'key'], {}]);
});

test('a numa column of counts is a label', () => {
  expect(providersIn('name,numa\nn1,2')).toMatchObject([{ labels: { numa: '2' }, numa: [] }]);
});

test.each([
  ['name,numa\nn1,[0', /not a list; write cells like/],
  ['name,items.ip\nn1,"a,,b"', /it is empty/],
  ['name,attachedTo\nn1,rack in (', /attachedTo/],
])('%j is refused', (file, problem) => {
  expect(refusalOf(file).message).toMatch(problem);
});

test('a driver column outside a listing is a label, and a listing cannot make a provider unreachable', () => {
  expect(providersIn('name,driver\nn1,550.54')).toMatchObject([
    { driver: null, labels: { driver: '550.54' } },
  ]);
  expect(providersIn(JSON.stringify([{ ...HOST, status: 'unreachable' }]))).toMatchObject([{ status: 'up' }]);
});
