import type { Provider } from '../../model/provider.ts';
import { plainAmount } from '../../model/values/amounts.ts';
import { naturalSortKey } from '../../model/values/lists.ts';
import { providerName } from '../../model/wire/names.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import {
  affectedJobReply,
  impactedLeaseReply,
  impactSchema,
  labelsQuery,
  labelsSchema,
  type ProviderQuery,
  type ProviderReply,
  providerPatch,
  providerQuery,
  providerReply,
  providerRequest,
  providerSchema,
  providersPatch,
  providersRequest,
  providersSchema,
} from '../../model/wire/providers.ts';
import { notFound, ownersKnownTo, seesProvider } from '../../scheduler/access/rights.ts';
import {
  deleteProvider,
  patchProvider,
  putProvider,
  putProviders,
} from '../../scheduler/commands/providers/commands.ts';
import { impactOf } from '../../scheduler/commands/providers/impact.ts';
import { summarizeProviders } from '../../scheduler/queries/provider-summary.ts';
import { memoryPage, nameOf } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { upsert, write } from '../http/write.ts';

/** Only administrators and drivers change providers, and they see the owners. */
function fullReply(provider: Provider): ProviderReply {
  return providerReply(provider, () => true);
}

function matchesQuery({ name, status }: Provider, query: Pick<ProviderQuery, 'search' | 'status'>): boolean {
  const isNamed = query.search === undefined || name.toLowerCase().includes(query.search.toLowerCase());
  return isNamed && (query.status ?? status) === status;
}

const onProvider = {
  target: 'providers',
  reply: providerSchema,
  present: fullReply,
  isForDrivers: true,
} as const;

export const providerRoutes: RouteGroup = {
  name: 'Providers',
  description: 'Hosts and pools. Everyone reads them; administrators change them, and drivers their own.',
  routes: [
    read({
      id: 'listProviders',
      isForDrivers: true,
      at: 'GET /providers',
      summary: 'List providers',
      query: providerQuery,
      reply: pageSchema(providerSchema),
      look: ({ view, caller, query }) =>
        memoryPage(view, query, {
          name: 'providers',
          items: view.state.inventory
            .matching(query.where)
            .filter(({ provider }) => seesProvider(caller, provider) && matchesQuery(provider, query)),
          keyOf: query.order === 'natural' ? ({ name }) => naturalSortKey(name) : nameOf,
          reply: ({ provider }) => providerReply(provider, ownersKnownTo(view, caller)),
        }),
    }),
    write({
      id: 'putProviders',
      isForDrivers: true,
      at: 'PUT /providers',
      summary: 'Add or replace many providers',
      description: 'All of them are stored, or none. Providers that are not named stay as they are.',
      body: providersRequest,
      example: { items: [{ name: 'disks', kind: 'pool', resources: { storage: '200Ti' } }] },
      reply: providersSchema,
      decide: ({ draft, caller, body }) => putProviders(draft, caller, body.items),
      present: (stored) => ({
        items: stored.map(({ record }) => fullReply(record)),
        created: stored.filter(({ created }) => created).length,
      }),
    }),
    write({
      id: 'updateProviders',
      isForDrivers: true,
      at: 'PATCH /providers',
      summary: 'Make one change to many providers',
      description: 'All of them are changed, or none.',
      body: providersPatch,
      example: { names: ['gpu-01'], change: { labels: { rack: 'r2' } } },
      reply: providersSchema.pick({ items: true }),
      decide: ({ draft, caller, body }) =>
        body.names.map((name) => patchProvider(draft, caller, name, body.change)),
      present: (changed) => ({ items: changed.map((provider) => fullReply(provider)) }),
    }),
    read({
      id: 'getProvider',
      isForDrivers: true,
      at: 'GET /providers/{name}',
      summary: 'Read a provider',
      reply: providerSchema,
      look({ view, caller, key }) {
        const provider = view.state.records.providers.get(key);
        if (!provider || !seesProvider(caller, provider)) throw notFound('provider', key);
        return providerReply(provider, ownersKnownTo(view, caller));
      },
    }),
    read({
      id: 'getImpact',
      at: 'GET /providers/{name}/impact',
      summary: 'See who is affected if a provider drains, goes down or is deleted',
      description:
        'For administrators. It lists only what is on the provider. `POST /preview` also lists the leases that would move to make room.',
      reply: impactSchema,
      look({ view, caller, key }) {
        const { leases, jobs } = impactOf(view, caller, key);
        return {
          leases: leases.map(({ lease, movesIfDown }) => impactedLeaseReply(lease, movesIfDown)),
          jobs: jobs.map(affectedJobReply),
        };
      },
    }),
    upsert({
      ...onProvider,
      id: 'putProvider',
      at: 'PUT /providers/{name}',
      summary: 'Add or replace a provider',
      description: 'A field that is left out takes its default.',
      name: providerName,
      body: providerRequest,
      example: { resources: { cpu: 64, memory: '512Gi', gpu: 8 }, labels: { model: 'H100', rack: 'r1' } },
      decide: ({ draft, caller, key, body }) => putProvider(draft, caller, { ...body, name: key }),
    }),
    write({
      ...onProvider,
      id: 'updateProvider',
      at: 'PATCH /providers/{name}',
      summary: 'Change a provider',
      body: providerPatch,
      example: { status: 'draining' },
      decide: ({ draft, caller, key, body, ifVersion }) => patchProvider(draft, caller, key, body, ifVersion),
    }),
    write({
      ...onProvider,
      id: 'deleteProvider',
      at: 'DELETE /providers/{name}',
      summary: 'Remove a provider',
      description: 'A `conflict` while it holds an unfinished lease. Its jobs are reclaimed at once.',
      decide: ({ draft, caller, key }) => deleteProvider(draft, caller, key),
    }),
    read({
      id: 'getLabels',
      at: 'GET /labels',
      summary: 'See which labels and classes there are',
      description: 'What a selector can ask for, with how many of the matching hosts and pools have each.',
      query: labelsQuery,
      reply: labelsSchema,
      look({ view, query }) {
        const census = summarizeProviders(view.state.inventory, query.where);
        const classes = census.classes.map((entry) => ({
          ...entry,
          total: plainAmount(entry.name, entry.total),
          largest: plainAmount(entry.name, entry.largest),
        }));
        return { ...census, classes };
      },
    }),
  ],
};
