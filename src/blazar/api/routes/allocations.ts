import type { Reading } from '../../../api/http/route.ts';
import type { Provider } from '../../../model/provider.ts';
import { hostIdOf } from '../../model/ids.ts';
import { windowReply } from '../../model/leases.ts';
import { type BlazarRoute, read } from '../route.ts';
import { hostsById, hostWithId, leasesOn } from '../site.ts';

interface Filters {
  readonly lease_id?: string | undefined;
  readonly reservation_id?: string | undefined;
}

/** One entry for each copy on the host. */
function allocationReply({ view, query }: Reading<Filters>, host: Provider): object {
  const reservations = leasesOn(view, host)
    .filter(({ id, blazar }) => id === (query.lease_id ?? id) && !blazar?.isDeleted)
    .flatMap((lease) =>
      lease.reservations
        .filter(({ id }) => id === (query.reservation_id ?? id))
        .flatMap(({ id, allocations }) =>
          allocations
            .filter(({ provider }) => provider === host.name)
            .map(() => ({ id, lease_id: lease.id, ...windowReply(lease) })),
        ),
    );
  return { resource_id: hostIdOf(host), reservations };
}

export const allocationRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarAllocations',
    at: 'GET /os-hosts/allocations',
    role: 'admin',
    look: (reading) => ({
      allocations: [...hostsById(reading.view).values()].map((host) => allocationReply(reading, host)),
    }),
  }),
  read({
    id: 'getBlazarAllocation',
    at: 'GET /os-hosts/{id}/allocation',
    role: 'admin',
    look: (reading) => ({ allocation: allocationReply(reading, hostWithId(reading.view, reading.key)) }),
  }),
];
