import { expect, test } from 'vitest';
import type { Provider } from '../../../../src/client/index.ts';
import { hardwarePatch, hardwareValuesOf } from '../../../../src/web/site/inventory/hardware.ts';

const cell = { cpus: [0, 1, 2, 8], memory: 2 ** 36 + 1 };
const host = { items: { gpu: ['a', 'b'] }, downItems: { gpu: ['a'] }, numa: [cell] } as Provider;
const values = hardwareValuesOf(host);

test('only what was edited is sent, and an unedited cell keeps its exact memory', () => {
  expect(values.numa[0]![0]).toBe('0-2,8');
  expect(hardwarePatch(host, values)).toEqual({});
  expect(
    hardwarePatch(host, {
      items: [['gpu', 'a, b,c']],
      downItems: [],
      numa: [...values.numa, ['4-5, 7', '8 GiB']],
    }),
  ).toEqual({
    items: { gpu: ['a', 'b', 'c'] },
    downItems: { gpu: null },
    numa: [cell, { cpus: [4, 5, 7], memory: '8 GiB' }],
  });
});

test.each(['', '5-2', 'x', '0-99999999'])('“%s” is no list of CPUs', (cpus) => {
  expect(() => hardwarePatch(host, { ...values, numa: [[cpus, '1 GiB']] })).toThrow('not a list of CPUs');
});
