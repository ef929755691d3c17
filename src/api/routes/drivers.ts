import { BOUNDS } from '../../model/bounds.ts';
import type { Grant } from '../../model/grant.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import {
  driverSchema,
  type GrantReply,
  grantQuery,
  grantSchema,
  holderSchema,
  reportRequest,
  reportsRequest,
  reportsSchema,
} from '../../model/wire/grants.ts';
import { appendedLogSchema, appendLogRequest } from '../../model/wire/job-logs.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { requireAdmin, requireDriver } from '../../scheduler/access/rights.ts';
import { grantOf, logSourceOf, reportGrant, reportGrants } from '../../scheduler/commands/reports.ts';
import { driverNames, healthOf } from '../../scheduler/queries/driver-health.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { type GrantSettings, grantForDriver, jobFieldsOf } from '../grant-reply.ts';
import { jsonBytes, ledgerPage, memoryPage, serialOf } from '../http/paging.ts';
import { readBody, readUrl } from '../http/request.ts';
import { keyIn, NO_FIELDS, parentIn, type Route, type RouteGroup, read, replyWith } from '../http/route.ts';
import { write } from '../http/write.ts';
import { listChangesRoute } from './driver-changes.ts';

const listDriversRoute: Route = {
  id: 'listDrivers',
  at: 'GET /drivers',
  summary: 'See how the drivers are doing',
  description: 'For administrators. Every driver that a provider or a token names, by name.',
  query: pageQuery,
  reply: pageSchema(driverSchema),
  async handle(c, { callerIn }, { ledger, driversHeardAt }) {
    const query = readUrl(c.req.url, pageQuery);
    const page = await ledger.read((view) => {
      requireAdmin(callerIn(view), 'list the drivers');
      return memoryPage(view, query, {
        name: 'drivers',
        items: driverNames(view),
        keyOf: (name) => name,
        reply: (name) => ({ ...healthOf(view, name), lastHeardAt: instantOrNull(driversHeardAt?.get(name)) }),
      });
    });
    return replyWith(c, page);
  },
};

const appendLogRoute: Route = {
  id: 'appendLog',
  at: 'POST /drivers/{name}/grants/{id}/logs',
  summary: "Add to a job's log",
  description:
    'What has been received already is left out, so sending it again is harmless. A grant takes output until ten minutes after it is over.',
  isForDrivers: true,
  body: appendLogRequest,
  example: { offset: 0, text: 'epoch 1: loss 0.93\n' },
  reply: appendedLogSchema,
  async handle(c, { callerIn }, { ledger }) {
    readUrl(c.req.url, NO_FIELDS);
    const { value } = await readBody(c, appendLogRequest, false);
    const offset = await ledger.appendLog(
      (view) => logSourceOf(view, callerIn(view), parentIn(c), keyIn(c)),
      value,
    );
    return replyWith(c, { offset });
  },
};

function presentGrant(grant: Grant, view: View, settings: GrantSettings): GrantReply {
  return { ...grantForDriver(grant, view, settings), ...jobFieldsOf(grant, view, settings) };
}

export const driverRoutes: RouteGroup = {
  name: 'Drivers',
  description: 'A driver reads the grants that it should enforce, makes them so, and reports what is so.',
  routes: [
    listDriversRoute,
    listChangesRoute,
    read({
      id: 'listGrants',
      at: 'GET /drivers/{name}/grants',
      summary: "List a driver's grants",
      description:
        'Oldest first. A grant stays listed until it is reported `absent`. A page of large grants may have fewer than `limit`.',
      isForDrivers: true,
      query: grantQuery,
      reply: pageSchema(grantSchema),
      look({ view, caller, key, keystoneIdsOf, query: { provider, limit, cursor } }) {
        requireDriver(caller, key);
        const found = view.state.grants.ofDriver(key, serialOf('grants', cursor), limit + 1, provider);
        const items: GrantReply[] = [];
        let bytes = 0;
        for (const grant of found.slice(0, limit)) {
          const reply = presentGrant(grant, view, { keystoneIdsOf, caller });
          items.push(reply);
          bytes += jsonBytes(reply);
          if (bytes >= BOUNDS.pageBytes) break;
        }
        const next = found.length > items.length ? (found[items.length - 1] as Grant).serial : null;
        return ledgerPage('grants', { items, next, seq: view.state.seq }, (reply) => reply);
      },
    }),
    read({
      id: 'getGrant',
      at: 'GET /drivers/{name}/grants/{id}',
      summary: 'Read a grant',
      isForDrivers: true,
      reply: grantSchema,
      look: ({ view, caller, parent, key, keystoneIdsOf }) =>
        presentGrant(grantOf(view, caller, parent, key), view, { keystoneIdsOf, caller }),
    }),
    read({
      id: 'getHolder',
      at: 'GET /drivers/{name}/holders/{id}',
      summary: 'See how a user may log in now',
      description: "For a driver that lets someone in after their grant is gone. `id` is the grant's `user`.",
      isForDrivers: true,
      reply: holderSchema,
      look({ view, caller, parent, key }) {
        requireDriver(caller, parent);
        const user = view.state.records.users.get(key);
        return user?.login && !user.disabled
          ? { login: user.login, sshKeys: user.sshKeys }
          : { login: null, sshKeys: [] };
      },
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
      // No lease or job can end without reports, so a full site that refused them would stay full.
      mayPassMemoryBound: true,
      decide: ({ draft, caller, parent, key, body }) => reportGrant(draft, caller, parent, key, body),
      present: (grant, view, { keystoneIdsOf }) => presentGrant(grant, view, { keystoneIdsOf }),
    }),
    write({
      id: 'reportGrants',
      at: 'POST /drivers/{name}/reports',
      summary: 'Report on many grants',
      description: 'The reports count in order. One that is refused keeps no other out.',
      isForDrivers: true,
      body: reportsRequest,
      example: { items: [{ id: '0b9f6c1e-5d0a-4c57-9a53-2f1d7c8e4b6a', state: 'present', ifVersion: 2 }] },
      reply: reportsSchema,
      mayPassMemoryBound: true,
      decide: ({ draft, caller, key, body }) => reportGrants(draft, caller, key, body.items),
      present: (refusals) => ({
        refused: refusals.map(({ id, refusal }) => ({ id, code: refusal.code, detail: refusal.message })),
      }),
    }),
    appendLogRoute,
  ],
};
