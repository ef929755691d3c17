import { expect, test } from 'vitest';
import { planImport } from '../../src/importers/plan.ts';
import { providersRequest } from '../../src/model/wire/providers.ts';
import { read } from './support.ts';

const STORED = {
  name: 'n1',
  kind: 'host',
  status: 'draining',
  resources: { cpu: 8, gpu: 2, disk: 4096 },
  labels: { rack: 'r1', vram: 80, Owner: 'bio' },
  cleaningTime: 'PT5M',
  reclaimMargin: 'PT0S',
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
      reclaimMarginSeconds: 0,
    },
  ]);
});

test('an empty cell removes an amount or a label', () => {
  expect(planFor('name,gpu,rack\nn1,,').plan.changed[0].differences).toEqual([
    { field: 'resources.gpu', from: 2, to: null },
    { field: 'labels.rack', from: 'r1', to: null },
  ]);
});

test('only what is new or changed is sent', () => {
  const { plan, items } = planFor('name,cpu,vram\nn[1-2],8,80', [STORED, { ...STORED, name: 'old' }]);
  expect(plan).toEqual({ created: ['n2'], changed: [], unchanged: ['n1'], unlisted: ['old'] });
  expect(items.map(({ name }) => name)).toEqual(['n2']);
});

test('a key that a JSON record lacks is left alone', () => {
  expect(planFor('[{"name":"n1"},{"name":"n2","gpu":1}]').plan.unchanged).toEqual(['n1']);
});

test('the API’s own listing reads back unchanged', () => {
  const stored = { ...STORED, resources: { cpu: 1.125, memory: 2 ** 30, FPGA: 1, my_cpus: 2 } };
  expect(planFor(JSON.stringify({ items: [stored] }), [stored]).plan.unchanged).toEqual(['n1']);
});
