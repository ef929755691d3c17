import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { providersIn } from '../importers/support.ts';
import { OUTSIDE } from './folder.ts';

test('a real node list imports, with its one GPU', () => {
  const providers = providersIn(readFileSync(`${OUTSIDE}/data/inventories/k8s_nodes.json`));
  expect(providers).toHaveLength(7);
  expect(providers.at(-1)).toMatchObject({
    name: 'ip-172-31-21-92',
    resources: { cpu: 1, memory: 16064760 * 1024, gpu: 1 },
    labels: { model: 'Tesla-T4', vram: 15 },
  });
});
