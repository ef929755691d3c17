import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';
import { resultsOf, runReplay } from './harness.ts';

const inventory = 'name,cpu,gpu,model\na1,64,4,A100\nh1,128,8,H100\n';
/** Three leases each want all eight H100s for the same ten hours, and one wants two of the A100s. */
const leases = `start,duration,gpus,model\n${'0,10h,8,h100\n'.repeat(3)}0,10h,2,a100\n`;

test('every class is counted, and a lease gets only the model that it names', async () => {
  expect(await resultsOf('', { inventory, leases })).toMatchObject({
    leasesBooked: 2,
    leasesRefused: 2,
    utilisation: 160 / 192,
    classes: { gpu: { capacity: 12, hours: { leased: 100, idle: 20 } }, cpu: { hours: { leased: 1600 } } },
  });
});

test('jobs wait for GPUs though cores are free, and lose work in each class', async () => {
  const files = {
    jobs: 'submit,runtime,cores,gpus\n0,2h,1,2\n0,1h,1,2\n',
    leases: 'created,start,duration,hosts\n9000,9000,1h,1\n',
  };
  const { classes, lastJobEndSeconds } = await resultsOf(
    '--hosts 1 --cores 8 --gpus 2 --on-reclaim requeue',
    files,
  );
  expect(lastJobEndSeconds).toBe(4.5 * 3600);
  expect(classes.gpu.hours).toEqual({ leased: 2, work: 6, lost: 1, checkpoints: 0, idle: 0 });
});

test.each(['16 H100', '16x h100s', '9 GPUs where model=H100', '2 hosts where gpu>=8'])(
  'adding %s grants what was refused',
  async (hardware) => {
    expect(await resultsOf(`--add "${hardware}"`, { inventory, leases })).toMatchObject({
      changes: { added: ['new-1-like-h1', 'new-2-like-h1'] },
      before: { leasesRefused: 2 },
      after: { leasesRefused: 0 },
      hoursGained: { gpu: 160, cpu: 2560 },
    });
  },
);

test('hardware of another model gains nothing, and removed hardware loses its leases', async () => {
  const files = { inventory, leases, 'add-inventory': 'name,cpu,gpu,model\nb1,64,8,B200\n' };
  expect(await resultsOf('--remove "4 A100"', files)).toMatchObject({
    changes: { added: ['b1'], removed: ['a1'] },
    after: { leasesRefused: 3 },
    hoursGained: { gpu: -20 },
  });
});

test('the report sets before beside after, and the chart shows the class that is asked for', async () => {
  const chart = join(scratchFolder(), 'use.svg');
  const { out } = await runReplay(`--add "16 H100" --chart ${chart} --chart-class gpu`, {
    inventory,
    leases,
  });
  expect(out).toMatch(/Before +192 cores, 12 GPUs\nChange +2 hosts added.*\nAfter +448 cores, 28 GPUs/);
  expect(out).toMatch(
    /Used, in GPU-hours +100 +260 +\+160\n.*\n +utilisation +83\.3% +92\.9% +\+9\.5 points/,
  );
  expect(out).toMatch(/Leases refused +2 +0 +-2/);
  expect(readFileSync(chart, 'utf8')).toMatch(/Utilisation 92\.9%.*28 GPUs/s);
});

const HEADER = 'created,start,duration,released,hosts\n';

test('the waitlist wins back a cancelled window, but not for a holder who has given up', async () => {
  const files = { leases: `${HEADER}0,7200,2h,3600,1\n1,7200,2h,1800,1\n2,7200,1h,,1\n` };
  expect(await resultsOf('--hosts 1 --waitlist', files)).toMatchObject({
    before: { leasesBooked: 1, leasesRefused: 2 },
    after: { leasesBooked: 2, leasesRefused: 1, leasesFromWaitlist: 1 },
    hoursGained: { cpu: 1 },
  });
});

test('a lease moves up after an early release, and is used for as long as before', async () => {
  const files = { leases: `${HEADER}0,0,10h,3600,1\n0,0,4h,7200,1\n` };
  expect(await resultsOf('--hosts 1 --patience 1d --move-up 30m', files)).toMatchObject({
    before: { spanSeconds: 12 * 3600, meanLeaseWaitSeconds: 5 * 3600 },
    after: { spanSeconds: 3.5 * 3600, leasesMovedUp: 1, movedUpSeconds: 8.5 * 3600, leasesLate: 0 },
    hoursGained: { cpu: 0 },
  });
});

test('a lease takes no start after its latest', async () => {
  const files = { leases: 'start,duration,latest start,hosts\n0,1h,,1\n0,1h,3599,1\n0,1h,3600,1\n' };
  expect(await resultsOf('--hosts 1', files)).toMatchObject({ leasesRefused: 1, spanSeconds: 7200 });
});

test.each([
  ['--add H100', 'write it like "16 H100"'],
  ['--add "16 B200"', 'name one of hosts, cpu, gpu, A100, H100, or give new hardware with --add-inventory'],
  ['--add "16 gpus"', 'several GPU models (A100, H100); name one'],
  ['--add "0 H100"', 'changes nothing'],
  ['--add "1 host where rack=r9"', 'no host matches'],
  ['--add "99999999 H100"', 'add fewer'],
  ['--remove "16 H100"', 'remove at most 8'],
  ['--remove "2 hosts"', 'leaves no host'],
  ['--move-up 30m', 'add --patience'],
  ['--gpus 8', 'add --hosts'],
  ['--chart use.svg --chart-class tpu', 'choose cpu, gpu'],
  ['--history --from 7d', 'write --history 90d'],
  ['--history 7d --from 2027-01-01', 'keep one'],
])('%s is refused with a remedy', async (flags, message) => {
  const { code, err } = await runReplay(flags, { inventory, leases });
  expect(code).toBe(2);
  expect(err).toContain(message);
});
