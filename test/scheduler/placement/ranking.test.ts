import { expect, test } from 'vitest';
import { amounts, host, hosts, job, lease, pool, providersOf, Site } from '../../support/site.ts';

const gpus = (name, gpu, fields = {}) => host(name, { resources: { cpu: 8, gpu }, ...fields });
const cells = (...sizes) =>
  sizes.map((size, cell) => ({
    cpus: Array.from({ length: size }, (_, cpu) => 8 * cell + cpu),
    ...amounts({ memory: '1Gi' }),
  }));
const bookOn = (name, resources) => (site) =>
  site.book(lease(0, 1000, { reservations: [{ resources, where: `name=${name}` }] }));
const lendOn = (name, fields) => (site) =>
  site.submit(job({ where: `name=${name}`, noticeSeconds: 1, ...fields }));

/** `z` should win each time, and would lose if names decided. */
test.each([
  ['preference: takes what is preferred, however scarce', [host('a'), gpus('z', 8)], { prefer: 'gpu' }, []],
  ['preference: shuns what is avoided', [host('a'), host('z')], { avoid: 'name=a' }, []],
  ['preference: never refuses', [host('z')], { prefer: 'gpu', avoid: 'name=z' }, []],
  [
    'delay: a GPU host now beats a plain one later',
    [host('a'), gpus('z', 1)],
    {},
    [lendOn('a', { noticeSeconds: 60 })],
  ],
  [
    'scarcity: cores come from a host without GPUs',
    [gpus('a', 1), host('z')],
    { resources: { cpu: 1 } },
    [bookOn('a', { cpu: 1 })],
  ],
  [
    'scarcity: storage comes from a pool',
    [host('a', { resources: { storage: '1Ti' } }), pool('z', { storage: '9Ti' })],
    { resources: { storage: '1Ti' } },
    [],
  ],
  ['disturbance: an idle host beats a lent one', [host('a'), host('z')], {}, [lendOn('a', {})]],
  [
    'disturbance: one job beats two',
    [host('a'), host('z')],
    {},
    [lendOn('a', { resources: { cpu: 1 } }), lendOn('a', { resources: { cpu: 1 } }), lendOn('z', {})],
  ],
  [
    'cells: one NUMA cell beats two',
    [host('a', { numa: cells(2, 2) }), host('z', { numa: cells(4, 4) })],
    { numa: true, resources: { cpu: 4 } },
    [],
  ],
  [
    'fragments: a fraction joins a GPU that is already split',
    [gpus('a', 4), gpus('z', 4)],
    { resources: { gpu: 0.5 } },
    [bookOn('a', { gpu: 3 }), bookOn('z', { gpu: 0.5 })],
  ],
  [
    'packing: a slice joins the fullest host',
    [host('a'), host('b'), host('z')],
    { resources: { cpu: 1 } },
    [bookOn('b', { cpu: 2 }), bookOn('z', { cpu: 6 })],
  ],
  [
    'rarity: any GPU means a common one',
    [
      gpus('a', 1, { labels: { model: 'H100' } }),
      gpus('z', 1, { labels: { model: 'T4' } }),
      gpus('zz', 1, { labels: { model: 'T4' } }),
    ],
    { resources: { gpu: 1 } },
    [],
  ],
  ['size: the smallest host that will do', [gpus('a', 8), gpus('z', 2)], { resources: { gpu: 2 } }, []],
])('%s', (_, providers, reservation, steps) => {
  const site = new Site(providers);
  for (const step of steps) step(site);
  expect(providersOf(site.book(lease(10, 100, { reservations: [reservation] })))).toEqual(['z']);
});

test('one idle or preferred host is found among many', () => {
  const site = new Site(hosts(600));
  site.submit(job({ count: 599, where: 'name!=h345', noticeSeconds: 1 }));
  expect(providersOf(site.book(lease(10, 100)))).toEqual(['h345']);
  expect(providersOf(site.book(lease(10, 100, { reservations: [{ prefer: 'name=h77' }] })))).toEqual(['h77']);
});
