import { readFileSync } from 'node:fs';
import { createClient, type NamedProviderRequest } from '../../src/client/index.ts';
import { formatInstant } from '../../src/model/time/instants.ts';
import { OUTSIDE } from '../../test/outside/folder.ts';
import { Random } from '../../test/simulation/random.ts';
import { ADMIN_TOKEN } from '../../test/support/processes.ts';
import type { ServedSite } from './served-site.ts';
import { HOUR, TOMORROW } from './workload.ts';

const BOOKED_HOURS = 28 * 24;
const BOOKED_SHARE = 0.9;
const HOSTS_PER_RACK = 40;

/** The 1,523 hosts of Alibaba's public GPU cluster trace. */
export function realHosts(): NamedProviderRequest[] {
  const text = readFileSync(`${OUTSIDE}/data/inventories/openb_node_list_all_node.csv`, 'utf8');
  const [, ...rows] = text.trim().split('\n');
  return rows.map((row, index) => {
    const [name, milliCpu, mebibytes, gpus, model] = row.trim().split(',');
    return {
      name: name!,
      resources: {
        cpu: Number(milliCpu) / 1000,
        memory: `${mebibytes}Mi`,
        ...(gpus !== '0' && { gpu: Number(gpus) }),
      },
      labels: { rack: `r${Math.floor(index / HOSTS_PER_RACK)}`, ...(model && { model }) },
    };
  });
}

function leaseBody(hour: number, hours: number, count: number): string {
  const start = formatInstant(TOMORROW + hour * HOUR);
  return JSON.stringify({ start, duration: `${hours}h`, reservations: [{ count }] });
}

/** Gives a site these hosts, and books nine tenths of them for four weeks, in leases of 1 to 16 hosts. */
export async function fillWithLeases(
  site: ServedSite,
  hosts: readonly NamedProviderRequest[],
): Promise<void> {
  await createClient({ url: site.server().url, token: ADMIN_TOKEN }).providers.putMany(hosts);
  const random = new Random(1);
  const bodies: string[] = [];
  const endingAt = new Map<number, number>();
  for (let hour = 0, held = 0; hour < BOOKED_HOURS; hour++) {
    held -= endingAt.get(hour) ?? 0;
    while (held < hosts.length * BOOKED_SHARE) {
      const [count, hours] = [random.int(1, 16), random.int(4, 72)];
      held += count;
      endingAt.set(hour + hours, (endingAt.get(hour + hours) ?? 0) + count);
      bodies.push(leaseBody(hour, hours, count));
    }
  }
  await site.book(bodies, 4);
}

/** The same bookings on every run, so many at a call: one whole host for an hour, within the booked weeks. */
export function plainBookingMaker(): (count: number) => string[] {
  const random = new Random(2);
  return (count) => Array.from({ length: count }, () => leaseBody(random.int(0, BOOKED_HOURS - 1), 1, 1));
}
