import { hypotheticalLease } from '../../src/scheduler/commands/leases/create.ts';
import { Random } from '../../test/simulation/random.ts';
import { bob, HOUR, host, lease, Site, T0 } from '../../test/support/site.ts';

const MEAN_HOURS = 36.5;

/**
 * Equal hosts, each with a chain of whole-host leases of 1 to 72 hours and random gaps that leave it so
 * much booked. They go straight into memory, as they do when a server starts.
 */
export function busySite(hostCount: number, leasesEach: number, booked: number): Site {
  const random = new Random(1);
  const resources = { cpu: 64, memory: '512Gi', gpu: 8 };
  const site = new Site(
    Array.from({ length: hostCount }, (_, index) => host(`host-${index}`, { resources })),
  );
  const template = hypotheticalLease(site, bob, lease(0, 1));
  const longestGap = Math.round(2 * MEAN_HOURS * HOUR * (1 / booked - 1));
  for (const { name: provider, shape } of site.state.inventory.matching()) {
    const allocations = [
      { provider, copy: 0, resources: shape.resources, items: shape.items, whole: true as const },
    ];
    for (let count = 0, end = T0 + random.int(0, 72 * HOUR); count < leasesEach; count++) {
      const start = end + random.int(0, longestGap);
      const serial = ++site.state.seq;
      const reservations = [{ id: `r${serial}`, count: 1, allocations }];
      end = start + random.int(1, 72) * HOUR;
      const record = { ...template, id: `l${serial}`, serial, start, end, readyAt: start, reservations };
      site.state.apply({ kind: 'leases', record, removed: false });
    }
  }
  return site;
}
