import type { WaitlistEntry } from '../../model/waitlist.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import {
  decisionRequest,
  type EntryReply,
  entryQuery,
  entryReply,
  entryRequest,
  entrySchema,
} from '../../model/wire/waitlist.ts';
import {
  approveEntry,
  asksForEarliest,
  declineEntry,
  joinWaitlist,
  offersForEntry,
  withdrawEntry,
} from '../../scheduler/commands/waitlist.ts';
import { positionsIn } from '../../scheduler/queries/waitlist.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { ledgerPage, serialOf } from '../http/paging.ts';
import { type RouteGroup, read, visibleHolding, visibleProjects } from '../http/route.ts';
import { keepIfPutOff } from '../http/unmet.ts';
import { write } from '../http/write.ts';

function present(entry: WaitlistEntry, view: View): EntryReply {
  return entryReply(entry, positionsIn(view)(entry));
}

const onEntry = { target: 'waitlist', reply: entrySchema, present } as const;

export const waitlistRoutes: RouteGroup = {
  name: 'Waitlist',
  description:
    'An entry asks for a lease, or for a change to one, and waits for room or for approval. It holds no capacity.',
  routes: [
    write({
      id: 'joinWaitlist',
      at: 'POST /waitlist',
      summary: 'Wait for a lease, or for a change to one',
      description:
        "Takes a lease's body, or `lease` and `change`. What can be granted at once is `booked` in the reply. What no wait or approval could help is refused.",
      body: entryRequest,
      isDemand: true,
      example: {
        start: 'earliest',
        duration: '3d',
        reservations: [{ count: 2, where: 'model=H100' }],
        message: 'For the deadline on Friday',
      },
      reply: entrySchema,
      statuses: [201],
      namedLease: (body) => ('lease' in body ? body.lease : undefined),
      needsSearch: asksForEarliest,
      search: offersForEntry,
      decide: ({ draft, caller, body, found }) =>
        joinWaitlist(draft, caller, body, found && (found.starts[0] ?? Infinity)),
      present,
      afterwards: ({ lease, earliest, version }, body, services) =>
        // An entry that has waited, however briefly, is kept as demand with its own changes.
        'booking' in body && earliest && lease !== null && version === 1
          ? keepIfPutOff(services, lease, body.booking.notBefore)
          : undefined,
    }),
    read({
      id: 'listWaitlist',
      at: 'GET /waitlist',
      summary: 'List entries',
      description: 'Waiting or not, oldest first. `waitingFor=approval` is the list for approvers.',
      query: entryQuery,
      reply: pageSchema(entrySchema),
      async look({ caller, ledger, query: { status, project, cursor, ...filters } }) {
        const scope = { projects: visibleProjects(caller, project), after: serialOf('waitlist', cursor) };
        const page = await ledger.list('waitlist', { ...filters, ...scope, statuses: status });
        return ledger.read((view) => {
          const positionOf = positionsIn(view);
          // An entry that has stopped waiting since the query still shows as waiting, and so needs a position.
          return ledgerPage('waitlist', page, (entry) =>
            entryReply(entry, entry.status === 'waiting' ? (positionOf(entry) ?? 1) : null),
          );
        });
      },
    }),
    read({
      id: 'getWaitlistEntry',
      at: 'GET /waitlist/{id}',
      summary: 'Read an entry',
      reply: entrySchema,
      async look(reading) {
        const { view, key } = reading;
        const waiting = view.state.records.waitlist.get(key);
        const position = waiting && positionsIn(view)(waiting);
        return entryReply(await visibleHolding(reading, 'waitlist', 'waitlist entry'), position);
      },
    }),
    write({
      ...onEntry,
      id: 'withdrawWaitlistEntry',
      at: 'DELETE /waitlist/{id}',
      summary: 'Withdraw an entry',
      description: 'The record stays. An entry that no longer waits is left as it is, and so is its lease.',
      decide: ({ draft, caller, key }) => withdrawEntry(draft, caller, key),
    }),
    write({
      ...onEntry,
      id: 'approveWaitlistEntry',
      at: 'POST /waitlist/{id}/approve',
      summary: 'Approve an entry',
      description:
        'Waives the limits in its `blockedBy`, for this one lease or change. Only an administrator approves their own entry.',
      body: decisionRequest,
      isBodyOptional: true,
      example: {},
      decide: ({ draft, caller, key }) => approveEntry(draft, caller, key),
    }),
    write({
      ...onEntry,
      id: 'declineWaitlistEntry',
      at: 'POST /waitlist/{id}/decline',
      summary: 'Decline an entry',
      description: 'For a lead of its project, or an administrator.',
      body: decisionRequest,
      isBodyOptional: true,
      example: { reason: 'Please split it into two shorter runs' },
      decide: ({ draft, caller, key, body }) => declineEntry(draft, caller, key, body.reason),
    }),
  ],
};
