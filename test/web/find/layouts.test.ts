import { expect, test } from 'vitest';
import { layoutsOf } from '../../../src/web/find/layouts.ts';
import { openTestApp } from '../../support/app.ts';

test.each([
  [1, ['1 GPU']],
  [8, ['8 GPUs on 1 host', '8 GPUs of one model on up to 2 hosts', '8 GPUs of any models on any hosts']],
  [11, ['11 GPUs on 2 hosts', '11 GPUs on up to 3 hosts', '11 GPUs of any models on any hosts']],
  [
    16,
    [
      '16 GPUs of one model on 2 hosts',
      '16 GPUs of one model on up to 3 hosts',
      '16 GPUs of any models on any hosts',
    ],
  ],
])('every layout of %i GPUs fits, and holds exactly so many', async (count, texts) => {
  const { admin } = await openTestApp();
  const host = (model: string, gpu: number, index: number) => ({
    name: `h${index}`,
    labels: { model },
    resources: { cpu: 64, gpu },
  });
  await admin.providers.putMany([host('A100', 8, 1), host('A100', 8, 2), host('T4', 2, 3)]);
  const request = { kind: 'gpu', className: 'gpu', count, resources: { gpu: 1 }, seconds: 3600 } as const;
  const layouts = layoutsOf({ ...request, where: undefined, start: undefined }, await admin.labels());
  expect(layouts.map(({ text }) => text)).toEqual(texts);
  for (const { reservations } of layouts) {
    const forecast = await admin.forecast({ start: 'now', duration: '1h', reservations });
    const held = forecast.reservations.flatMap(({ allocations }) =>
      allocations.map(({ resources }) => resources.gpu!),
    );
    expect([forecast.fits, held.reduce((sum, each) => sum + each)]).toEqual([true, count]);
  }
});
