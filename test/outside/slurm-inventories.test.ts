import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { totalsOf } from '../../src/importers/entry.ts';
import { read } from '../importers/support.ts';
import { OUTSIDE } from './folder.ts';

const MIB = 2 ** 20;

const sample = (name) => read(readFileSync(`${OUTSIDE}/data/inventories/${name}`));

test('a university’s slurm.conf has 127 nodes, three of them in no partition', () => {
  const { entries } = sample('uco_slurm.conf');
  expect(totalsOf(entries)).toEqual({
    hosts: 127,
    pools: 0,
    resources: { cpu: 126 * 32 + 16, memory: (120 * 64_000 + 6 * 128_000 + 13_000) * MIB },
  });
  const outside = entries.filter(({ labels }) => !Object.values(labels).includes(true));
  expect(outside.map(({ name }) => name)).toEqual(['node-240', 'node-241', 'node-242']);
});

test('a listing with uneven indents has five nodes, and its nonsense Gres is reported', () => {
  const { entries, report } = sample('mila_scontrol_show_nodes.txt');
  expect(totalsOf(entries).resources).toEqual({ cpu: 400, memory: 5 * 386_619 * MIB, gpu: 24 });
  expect(report.skipped).toMatchObject([{ place: 'line 73', text: 'justarandomfield' }]);
});
