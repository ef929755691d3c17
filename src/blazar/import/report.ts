import type { Client } from '../../client/client.ts';
import type { ProjectMap } from '../keystone/projects.ts';
import type { DoubleBooking } from './double-bookings.ts';
import type { Endpoint } from './endpoint.ts';
import type { Remark } from './site.ts';

/** Names or ids. */
export interface Tally {
  readonly added: string[];
  /** They were here before, and stay as they are. */
  readonly present: string[];
}

/** Every record of the site is in a tally, is `finished`, or is `leftOut`. */
export interface Report {
  readonly dryRun: boolean;
  readonly hosts: Tally;
  readonly floatingIps: Tally;
  readonly projects: Tally;
  readonly leases: Tally & { finished: number };
  readonly doubleBookings: (Omit<DoubleBooking, 'start' | 'end'> & Record<'start' | 'end', string>)[];
  /** What someone has to see to. */
  readonly leftOut: Remark[];
  /** What came over, but not quite as it was. */
  readonly notes: Remark[];
}

export function emptyReport(dryRun: boolean): Report {
  const tally = (): Tally => ({ added: [], present: [] });
  const leases = { ...tally(), finished: 0 };
  return {
    dryRun,
    hosts: tally(),
    floatingIps: tally(),
    projects: tally(),
    leases,
    doubleBookings: [],
    leftOut: [],
    notes: [],
  };
}

/** One run of an import. */
export interface Run {
  readonly client: Client;
  /** Leasehold's own Blazar API, which keeps what the native one has no field for. */
  readonly target: Endpoint;
  readonly projects: ProjectMap;
  readonly now: () => number;
  readonly report: Report;
}
