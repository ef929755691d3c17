import { visibleHolding, visibleProjects } from '../../../api/routes/holdings.ts';
import type { Ledger } from '../../../ledger/ledger.ts';
import type { Page } from '../../../ledger/queries.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import type { Lease } from '../../../model/lease.ts';
import { isAssignedTo, partSeenBy } from '../../../scheduler/access/assignees.ts';
import { notFound } from '../../../scheduler/access/rights.ts';
import { noteOnLease } from '../../../scheduler/commands/blazar.ts';
import { deleteLease } from '../../../scheduler/commands/leases/lifecycle.ts';
import { leaseReply } from '../../model/leases.ts';
import { leaseRequest, leaseUpdate } from '../../model/requests.ts';
import { bookLease } from '../lease-create.ts';
import { listedLease, updateLease } from '../lease-update.ts';
import { type BlazarRoute, read, write } from '../route.ts';

/** Blazar's lists have no pages. */
async function everyLease(ledger: Ledger, projects: readonly string[] | null): Promise<Lease[]> {
  const leases: Lease[] = [];
  for (let after: number | null = 0; after !== null; ) {
    const page: Page<Lease> = await ledger.list('leases', { projects, after, limit: BOUNDS.pageSize });
    leases.push(...page.items.filter(({ blazar }) => !blazar?.isDeleted));
    after = page.next;
  }
  return leases;
}

export const leaseRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarLeases',
    at: 'GET /leases',
    role: 'reader',
    look: async ({ caller, ledger }) => ({
      leases: (await everyLease(ledger, visibleProjects(caller))).map(leaseReply),
    }),
  }),
  write({
    id: 'createBlazarLease',
    at: 'POST /leases',
    role: 'member',
    body: leaseRequest,
    // Blazar answers with the lease as it was booked, even if it starts at once.
    decide: (writing) => ({
      lease: leaseReply({ ...bookLease(writing), status: 'pending', activeSince: null }),
    }),
  }),
  read({
    id: 'getBlazarLease',
    at: 'GET /leases/{id}',
    role: 'reader',
    async look(reading) {
      const lease = await visibleHolding(reading, 'leases', 'lease', isAssignedTo);
      if (lease.blazar?.isDeleted) throw notFound('lease', lease.id);
      return { lease: leaseReply(partSeenBy(reading.caller, lease)) };
    },
  }),
  write({
    id: 'updateBlazarLease',
    at: 'PUT /leases/{id}',
    role: 'member',
    isOnLease: true,
    body: leaseUpdate,
    decide: (writing) => ({ lease: { ...leaseReply(updateLease(writing)), status: 'UPDATING' } }),
  }),
  write({
    id: 'deleteBlazarLease',
    at: 'DELETE /leases/{id}',
    role: 'member',
    isOnLease: true,
    decide({ draft, caller, key }) {
      deleteLease(draft, caller, listedLease(draft, caller, key).id);
      noteOnLease(draft, caller, key, { isDeleted: true });
      return null;
    },
  }),
];
