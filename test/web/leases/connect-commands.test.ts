import { expect, test } from 'vitest';
import { CONFINEMENT_FILE } from '../../../src/model/host-commands.ts';
import {
  accessMethodOf,
  podSpec,
  sbatchCommand,
  serverCommands,
  sshCommands,
  usableCopies,
} from '../../../src/web/leases/connect-commands.ts';
import { oneHost, openTestApp } from '../../support/app.ts';

test.each([
  [null, 'command', 'unenforced'],
  ['lab', 'command', 'ssh'],
  ['lab', 'image', 'kubernetes'],
  ['lab', 'sbatch', 'slurm'],
  ['lab', 'constructor', 'other'],
])('a provider with the driver %s that runs %s is reached by %s', (driver, runs, method) => {
  expect(accessMethodOf({ driver, labels: { runs } })).toBe(method);
});

test("commands name a slice's own GPUs, quoted, and no standby", async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2, { items: { gpu: ['$(reboot)'] } });
  const lease = await admin.leases.create({
    ...oneHost(1, 2),
    reservations: [{ resources: { gpu: 1 }, standby: true }],
  });
  expect(sshCommands(usableCopies(lease), 'ada')).toEqual([
    {
      ssh: 'ssh ada@h1',
      gpus: `[ -e ${CONFINEMENT_FILE} ] || export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES='$(reboot)'`,
    },
  ]);
  const reserved = `sbatch --reservation=leasehold-${lease.id}-ada`;
  expect(sbatchCommand({ ...lease, end: null }, 'ada')).toBe(`${reserved} job.sh`);
  expect(sbatchCommand({ ...lease, end: '1970-01-01T01:00:00Z' }, 'ada')).toBe(
    `${reserved} --deadline=$(date -d @3600 +%FT%T) --time-min=1 job.sh`,
  );
});

test("a pod's spec spells the project as the driver's label does", () => {
  expect(podSpec('ml@lab', false)).toContain('nodeSelector: { leasehold/project: "ml-lab-a0b574e6d02d" }');
  expect(podSpec('vision', true)).toContain('nodeSelector: { slice.leasehold/vision: "true" }');
});

test('on OpenStack, a whole host is reached by a hint and a slice by its flavor', async () => {
  expect(accessMethodOf({ driver: 'cloud', labels: { runs: 'image', openstack: 'hypervisor' } })).toBe(
    'openstack',
  );
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  const lease = await admin.leases.create({
    ...oneHost(1, 2),
    reservations: [{}, { resources: { cpu: 1 } }],
  });
  const [whole, slice] = lease.reservations;
  expect(serverCommands(lease, new Set(['h1', 'h2']))).toEqual([
    expect.stringContaining(`--flavor FLAVOR --hint reservation=${whole.id} `),
    expect.stringContaining(`create --flavor ${slice.id} --image`),
  ]);
});
