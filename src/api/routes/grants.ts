import type { Grant } from '../../model/grant.ts';
import {
  type GrantReply,
  grantQuery,
  grantReply,
  grantSchema,
  reportRequest,
} from '../../model/wire/grants.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { requireDriver } from '../../scheduler/access/rights.ts';
import { grantOf, reportGrant } from '../../scheduler/commands/reports.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { ledgerPage, serialOf } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { write } from '../http/write.ts';
import { listDriversRoute } from './drivers.ts';
import { appendLogRoute } from './job-logs.ts';

function present(grant: Grant, { state: { records } }: View): GrantReply {
  return grantReply(grant, records.users.get(grant.user ?? ''), records.jobs.get(grant.job ?? ''));
}

export const grantRoutes: RouteGroup = {
  name: 'Drivers',
  description: 'A driver reads the grants that it should enforce, makes them so, and reports what is so.',
  routes: [
    listDriversRoute,
    read({
      id: 'listGrants',
      at: 'GET /drivers/{name}/grants',
      summary: "List a driver's grants",
      description: 'Oldest first. A grant stays listed until it is reported `absent`.',
      isForDrivers: true,
      query: grantQuery,
      reply: pageSchema(grantSchema),
      look({ view, caller, key, query: { provider, limit, cursor } }) {
        requireDriver(caller, key);
        const found = view.state.grants.ofDriver(key, serialOf('grants', cursor), limit + 1, provider);
        const next = found.length > limit ? (found[limit - 1] as Grant).serial : null;
        return ledgerPage('grants', { items: found.slice(0, limit), next, seq: view.state.seq }, (grant) =>
          present(grant, view),
        );
      },
    }),
    read({
      id: 'getGrant',
      at: 'GET /drivers/{name}/grants/{id}',
      summary: 'Read a grant',
      isForDrivers: true,
      reply: grantSchema,
      look: ({ view, caller, parent, key }) => present(grantOf(view, caller, parent, key), view),
    }),
    write({
      id: 'reportGrant',
      at: 'PUT /drivers/{name}/grants/{id}',
      summary: 'Report on a grant',
      isForDrivers: true,
      target: 'grants',
      body: reportRequest,
      example: { state: 'present', busy: true },
      reply: grantSchema,
      decide: ({ draft, caller, parent, key, body }) => reportGrant(draft, caller, parent, key, body),
      present,
    }),
    appendLogRoute,
  ],
};
