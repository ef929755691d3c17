import { expect, test } from 'vitest';
import { useGuest } from './guest/guest.ts';

const guest = useGuest();

test('before Leasehold, an account reaches every GPU, CPU and cell', async () => {
  expect(JSON.parse(await guest.as('admin', 'open-gpus'))).toMatchObject({
    minors: [0, 1, 2, 3],
    control: true,
    cpus: '0-3',
    nodes: '0-1',
  });
});
