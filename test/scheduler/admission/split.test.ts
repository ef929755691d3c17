import { expect, it } from 'vitest';
import { HOUR, host, lease, providersOf, refusalOf, Site } from '../../support/site.ts';

const gpus = (gpu: number, terms = {}) =>
  lease(HOUR, 2 * HOUR, { reservations: [{ resources: { gpu }, ...terms }] });
const siteOf = (...models: string[]) =>
  new Site(
    models.map((model, index) =>
      host(`h${index + 1}`, { resources: { cpu: 64, gpu: 8 }, labels: { model } }),
    ),
  );

it.each([
  [8, [8]],
  [12, [6, 6]],
  [13, [7, 6]],
  [20, [7, 7, 6]],
])('%i GPUs on hosts of 8 are booked as %j, with their share of cores', (total, parts) => {
  const { reservations } = siteOf('a', 'a', 'a').book(gpus(total, { proportional: true }));
  expect(reservations.flatMap(({ allocations }) => allocations.map(({ resources }) => resources))).toEqual(
    parts.map((part) => ({ gpu: part * 1000, cpu: part * 8000 })),
  );
});

it('equal parts get GPUs of one model', () => {
  expect(providersOf(siteOf('a', 'b', 'b').book(gpus(12))).sort()).toEqual(['h2', 'h3']);
});

it.each([{ together: 'host' }, { resources: { gpu: 12, cpu: 8 } }, { resources: { gpu: 25 } }])(
  'a request with %j is not split',
  (terms) => {
    expect(refusalOf(() => siteOf('a', 'a', 'a').book(gpus(12, terms))).code).toBe('no-capacity');
  },
);
