import type { Lease, LeaseImportRequest } from '../../client/index.ts';
import { isUpcoming } from '../../model/lease-status.ts';
import type { Resources } from '../../model/values/amounts.ts';
import type { Claim } from './double-bookings.ts';

function secondsOf(instant: string | null | undefined): number {
  return instant ? Date.parse(instant) / 1000 : Infinity;
}

/** What a lease that is here holds and will not give way on. */
export function claimsOfStored({ id, name, status, start, end, reservations }: Lease): Claim[] {
  const window = { lease: { id, name }, start: secondsOf(start), end: secondsOf(end) };
  return reservations
    .filter(({ pinned }) => pinned || !isUpcoming({ status }))
    .flatMap(({ allocations, resources: asked }) =>
      allocations.map(({ provider, resources }) => ({
        ...window,
        host: provider,
        resources: asked && resources,
      })),
    );
}

export function claimsOfRequest(
  { id, name = null, start, end, reservations }: LeaseImportRequest,
  now: number,
): Claim[] {
  const window = {
    lease: { id, name },
    start: start === 'now' ? now : secondsOf(start),
    end: secondsOf(end),
  };
  return reservations.flatMap(({ providers = [], resources }) =>
    providers.map((host) => ({ ...window, host, resources: resources as Resources | undefined })),
  );
}
