import { Refusal } from '../../model/refusal.ts';
import { resolveMoment } from '../../model/time/instants.ts';
import { bulkLeaseRequest, bulkLeaseSchema } from '../../model/wire/bulk-leases.ts';
import {
  bookingRequest,
  leaseDeleteQuery,
  leaseImportRequest,
  leasePatch,
  leaseQuery,
  leaseReply,
  leaseSchema,
  replaceRequest,
} from '../../model/wire/leases.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { isAssignedTo, partSeenBy } from '../../scheduler/access/assignees.ts';
import type { ResumableSearch } from '../../scheduler/admission/resumable-search.ts';
import { createLeases } from '../../scheduler/commands/leases/bulk.ts';
import { createLease, offersFor } from '../../scheduler/commands/leases/create.ts';
import { createUrgentLease, displacedBy } from '../../scheduler/commands/leases/displace.ts';
import { editLease, offersForEdit, replaceProvider } from '../../scheduler/commands/leases/edit.ts';
import { importLease } from '../../scheduler/commands/leases/import.ts';
import { confirmLease, deleteLease, renewLease } from '../../scheduler/commands/leases/lifecycle.ts';
import { checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { ledgerPage, serialOf } from '../http/paging.ts';
import { problemOf } from '../http/refusals.ts';
import { type RouteGroup, read, visibleHolding, visibleProjects } from '../http/route.ts';
import { keepIfPutOff } from '../http/unmet.ts';
import { write } from '../http/write.ts';

const onLease = { target: 'leases', reply: leaseSchema, present: leaseReply } as const;

export const leaseRoutes: RouteGroup = {
  name: 'Leases',
  description: 'A lease is a window and a bag of reservations, granted whole or not at all.',
  routes: [
    write({
      id: 'createLease',
      at: 'POST /leases',
      summary: 'Book a lease',
      description:
        'A reservation without `resources` takes whole hosts. If the bag does not fit, the answer is `no-capacity`, with the cause and the earliest start that does.',
      body: bookingRequest,
      isDemand: true,
      example: {
        name: 'pretrain',
        start: 'now',
        duration: '3d',
        reservations: [{ count: 2, where: 'model=H100' }, { resources: { cpu: 8, memory: '32Gi' } }],
      },
      reply: leaseSchema,
      statuses: [201],
      needsSearch: ({ start, displace }) => start === 'earliest' || displace === true,
      *search(view, caller, body): ResumableSearch<{ start?: number; displaced?: string[] }> {
        if (body.displace) return { displaced: yield* displacedBy(view, caller, body) };
        return { start: (yield* offersFor(view, caller, body, 1)).starts[0] ?? Infinity };
      },
      decide: ({ draft, caller, body, found }) =>
        body.displace
          ? createUrgentLease(draft, caller, body, found?.displaced)
          : createLease(draft, caller, body, found?.start),
      present: leaseReply,
      afterwards: ({ id }, { start, notBefore }, services) =>
        start === 'earliest' ? keepIfPutOff(services, id, notBefore) : undefined,
    }),
    write({
      id: 'createLeases',
      at: 'POST /leases/bulk',
      summary: 'Book many leases',
      description: 'All or none, or with `skipConflicts` each that fits. A refusal comes without advice.',
      body: bulkLeaseRequest,
      isDemand: true,
      example: {
        items: [{ start: 'now', duration: '1h', reservations: [{ count: 1 }] }],
        skipConflicts: true,
      },
      reply: bulkLeaseSchema,
      statuses: [201],
      decide: ({ draft, caller, body }) => createLeases(draft, caller, body),
      present: (outcomes) => ({
        items: outcomes.map((outcome) =>
          outcome instanceof Refusal
            ? { lease: null, problem: problemOf(outcome) }
            : { lease: leaseReply(outcome), problem: null },
        ),
      }),
    }),
    write({
      id: 'importLease',
      at: 'POST /leases/import',
      summary: 'Take over a lease from another calendar',
      description:
        'For an administrator. The lease keeps its `id`, and gets the very `providers` that it names or is refused. No limit binds it.',
      body: leaseImportRequest,
      example: {
        id: '6ee55c78-ac52-41a6-99af-2d2d73bcc466',
        start: 'now',
        end: '2030-01-01T00:00:00Z',
        reservations: [{ providers: ['gpu-01'], pinned: true }],
      },
      reply: leaseSchema,
      statuses: [201],
      namedLease: ({ id }) => id,
      decide: ({ draft, caller, body }) => importLease(draft, caller, body),
      present: leaseReply,
    }),
    read({
      id: 'listLeases',
      at: 'GET /leases',
      summary: 'List leases',
      description:
        'Finished or not, oldest first. `from` and `to` keep those whose window overlaps that range.',
      query: leaseQuery,
      reply: pageSchema(leaseSchema),
      async look({ view, caller, ledger, query: { status, project, cursor, timeZone: _, ...filters } }) {
        const from = filters.from && resolveMoment(filters.from, view.now);
        const to = filters.to && resolveMoment(filters.to, view.now);
        checkRange({ start: from ?? -Infinity, end: to ?? Infinity });
        const isOwnAssignments = project === undefined && filters.assignedTo === caller.user;
        const scope = {
          projects: isOwnAssignments ? null : visibleProjects(caller, project),
          after: serialOf('leases', cursor),
        };
        const page = await ledger.list('leases', { ...filters, ...scope, statuses: status, from, to });
        return ledgerPage('leases', page, (lease) => leaseReply(partSeenBy(caller, lease)));
      },
    }),
    read({
      id: 'getLease',
      at: 'GET /leases/{id}',
      summary: 'Read a lease',
      reply: leaseSchema,
      look: async (reading) =>
        leaseReply(
          partSeenBy(reading.caller, await visibleHolding(reading, 'leases', 'lease', isAssignedTo)),
        ),
    }),
    write({
      ...onLease,
      id: 'updateLease',
      at: 'PATCH /leases/{id}',
      summary: 'Change a lease',
      description: 'A started lease keeps its start and its hosts. A refused change changes nothing.',
      body: leasePatch,
      isDemand: true,
      example: { duration: '4d' },
      needsSearch: ({ start }) => start === 'earliest',
      search: (view, caller, body, key) => offersForEdit(view, caller, key, body),
      decide: ({ draft, caller, key, body, ifVersion, found }) =>
        editLease(draft, caller, key, body, ifVersion, found && (found.starts[0] ?? Infinity)),
    }),
    write({
      ...onLease,
      id: 'deleteLease',
      at: 'DELETE /leases/{id}',
      summary: 'Cancel a lease, or end it',
      description: 'The record stays, and repeating the call is harmless.',
      query: leaseDeleteQuery,
      decide: ({ draft, caller, key, body }) => deleteLease(draft, caller, key, body.grace),
    }),
    write({
      ...onLease,
      id: 'confirmLease',
      at: 'POST /leases/{id}/confirm',
      summary: 'Confirm a hold',
      decide: ({ draft, caller, key }) => confirmLease(draft, caller, key),
    }),
    write({
      ...onLease,
      id: 'renewLease',
      at: 'POST /leases/{id}/renew',
      summary: 'Renew a lease',
      description: 'Keeps a lease that was made with `renewWithin` for that long again.',
      decide: ({ draft, caller, key }) => renewLease(draft, caller, key),
    }),
    write({
      ...onLease,
      id: 'replaceProvider',
      at: 'POST /leases/{id}/replace',
      summary: 'Swap a provider of a lease for another',
      description: 'Every copy on that provider moves, started or not. If they cannot, nothing changes.',
      body: replaceRequest,
      example: { provider: 'gpu-01' },
      decide: ({ draft, caller, key, body }) => replaceProvider(draft, caller, key, body),
    }),
  ],
};
