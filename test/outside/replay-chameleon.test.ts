import { expect, test } from 'vitest';
import { LEASEHOLD, run } from '../support/processes.ts';
import { OUTSIDE } from './folder.ts';

/** Chameleon Cloud Traces, and Open Science Grid jobs that ran on Chameleon. */
const DATA = `${OUTSIDE}/data/chameleon`;
const LEASES = ['k80', 'm40', 'p100'].flatMap((gpu) =>
  ['in_advance', 'on_demand'].map((kind) => `${DATA}/gpu_${gpu}_${kind}.csv`),
);

async function replay(flags, ...more) {
  const site = `replay --hosts 20 --cores 24 --json ${flags}`.split(' ');
  const { code, out, err } = await run([...LEASEHOLD, ...site, '--leases', ...LEASES, ...more]);
  expect(code, err).toBe(0);
  return JSON.parse(out);
}

test('Chameleon’s leases of 2017 use about 41% of its GPU hosts', async () => {
  const results = await replay('--from 2017-03-01 --to 2018-01-01');
  expect(results.leasesBooked + results.leasesRefused).toBe(504);
  expect(Math.abs(results.utilisation - 0.41)).toBeLessThan(0.015);
});

// The whole ten months are a million jobs, which take minutes; see docs/lending-results.md.
test.each(['--on-reclaim requeue --notice 2m', '--on-reclaim shelve --checkpoint-cost 21s'])(
  'with the queue kept full and %s, a fortnight of them runs at 95 per cent or more',
  async (terms) => {
    const flags = `--from 2017-09-01 --to 2017-09-15 --keep-full ${terms}`;
    const results = await replay(flags, '--jobs', `${DATA}/osg_jobs.csv`);
    expect(results.shares.leased).toBeLessThan(0.5);
    expect(results.reclaims).toBeGreaterThan(0);
    expect(results.utilisation).toBeGreaterThanOrEqual(0.95);
    expect(results.leasesLate).toBe(0);
    expect(results.onDemand.maxDelaySeconds).toBeLessThanOrEqual(120);
  },
);
