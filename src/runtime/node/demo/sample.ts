import { type Client, collect, type NamedProviderRequest } from '../../../client/index.ts';
import { formatInstant } from '../../../model/instants.ts';
import { UNFINISHED_JOB_STATUSES } from '../../../model/job.ts';
import { UNFINISHED_LEASE_STATUSES } from '../../../model/lease.ts';

const HOUR = 3600;
const DAY = 24 * HOUR;
const PRETRAIN_STARTS_IN_SECONDS = 15;

/** Marks what the demo made, so that its next start can tell it from what a person booked. */
const labels = { demo: 'sample' };

function hosts(
  prefix: string,
  count: number,
  host: Omit<NamedProviderRequest, 'name'>,
): NamedProviderRequest[] {
  return Array.from({ length: count }, (_, index) => ({ ...host, name: `${prefix}-${index + 1}` }));
}

const CLUSTER: readonly NamedProviderRequest[] = [
  ...hosts('h100', 2, { resources: { cpu: 96, memory: '1Ti', gpu: 8 }, labels: { model: 'H100', vram: 80 } }),
  ...hosts('a100', 4, {
    resources: { cpu: 64, memory: '512Gi', gpu: 4 },
    labels: { model: 'A100', vram: 40 },
  }),
  ...hosts('cpu', 6, { resources: { cpu: 128, memory: '256Gi' } }),
  { name: 'scratch', kind: 'pool', resources: { storage: '200Ti' } },
];

/** Sets up the cluster, and releases what an earlier start left on it. */
export async function resetSample(client: Client): Promise<void> {
  await client.providers.putMany(CLUSTER);
  for (const project of ['vision', 'physics']) await client.projects.put(project, {});
  const where = `demo=${labels.demo}`;
  const jobs = await collect(client.jobs.all({ where, status: UNFINISHED_JOB_STATUSES }));
  const leases = await collect(client.leases.all({ where, status: UNFINISHED_LEASE_STATUSES }));
  for (const { id } of jobs) await client.jobs.delete(id);
  for (const { id } of leases) await client.leases.delete(id);
}

/** `pretrain` is about to need the hosts that `sweep` borrows. The rest fills the week's calendar. */
export async function bookSample(client: Client, now: number): Promise<void> {
  const hour = Math.ceil(now / HOUR) * HOUR;
  await client.leases.create({
    name: 'pretrain',
    project: 'vision',
    labels,
    start: formatInstant(now + PRETRAIN_STARTS_IN_SECONDS),
    duration: '15s',
    reservations: [{ count: 2, where: 'model=H100' }],
  });
  await client.jobs.create({
    name: 'sweep',
    project: 'physics',
    labels,
    count: 2,
    where: 'model=H100',
    notice: '5s',
  });
  await client.jobs.create({
    name: 'render',
    project: 'vision',
    labels,
    count: 3,
    resources: { cpu: 32 },
    where: '!gpu',
  });
  await client.leases.create({
    name: 'finetune',
    project: 'vision',
    labels,
    start: formatInstant(hour + DAY),
    duration: '2d',
    reservations: [{ count: 3, where: 'model=A100' }, { resources: { storage: '20Ti' } }],
  });
  await client.leases.create({
    name: 'lattice',
    project: 'physics',
    labels,
    start: formatInstant(hour + 2 * DAY),
    duration: '3d',
    reservations: [{ count: 8, resources: { cpu: 64, memory: '128Gi' }, where: '!gpu' }],
  });
}
