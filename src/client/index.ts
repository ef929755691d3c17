import type { Client } from './client.ts';
import { type DeleteOptions, Endpoint } from './collection.ts';
import { follow } from './follow.ts';
import { type ClientOptions, Transport } from './transport.ts';
import type * as wire from './types.ts';

export type { Client } from './client.ts';
export type { DeleteOptions } from './collection.ts';
export { collect } from './collection.ts';
export { LeaseholdError, UnreachableError } from './errors.ts';
export type { FollowOptions, FollowQuery } from './follow.ts';
export type { CallOptions, ClientOptions, MatchOptions, PostOptions } from './transport.ts';
export type * from './types.ts';

/**
 * Makes a typed client of one server. A call that fails throws a `LeaseholdError` or an `UnreachableError`.
 *
 * @example
 * const client = createClient({ url: 'http://127.0.0.1:8080', token });
 * const lease = await client.leases.create({ start: 'now', duration: '2h', reservations: [{}] });
 */
export function createClient(settings: ClientOptions): Client {
  const transport = new Transport(settings);
  const leases = new Endpoint<wire.Lease>(transport, '/leases');
  const waitlist = new Endpoint<wire.WaitlistEntry>(transport, '/waitlist');
  const maintenance = new Endpoint<wire.Maintenance>(transport, '/maintenance');
  const series = new Endpoint<wire.Series>(transport, '/series');
  const jobs = new Endpoint<wire.Job>(transport, '/jobs');
  const uploads = new Endpoint<wire.Upload>(transport, '/uploads');
  const providers = new Endpoint<wire.Provider>(transport, '/providers');
  const projects = new Endpoint<wire.Project>(transport, '/projects');
  const users = new Endpoint<wire.User>(transport, '/users');
  const tokens = new Endpoint<wire.Token>(transport, '/tokens');
  const invites = new Endpoint<wire.Invite>(transport, '/invites');
  const feeds = new Endpoint<wire.Feed>(transport, '/feeds');
  const subscriptions = new Endpoint<wire.Subscription>(transport, '/subscriptions');
  return {
    leases: {
      ...leases.collection(),
      delete: (
        id: string,
        { reason, grace, ...options }: DeleteOptions & { grace?: string | undefined } = {},
      ) => transport.json('DELETE', leases.pathOf(id), { ...options, query: { reason, grace } }),
      create: leases.create(),
      createMany: new Endpoint<wire.BulkLeases>(transport, '/leases/bulk').create(),
      import: new Endpoint<wire.Lease>(transport, '/leases/import').create(),
      update: leases.update(),
      forecast: (id, body, options) =>
        transport.json('POST', `${leases.pathOf(id)}/forecast`, { ...options, body }),
      confirm: leases.action('confirm'),
      renew: leases.action('renew'),
      latestEnd: (id, options) => transport.json('GET', `${leases.pathOf(id)}/latest-end`, options),
      replace: (id, body, options) => leases.post(id, 'replace', body, options),
    },
    waitlist: {
      ...waitlist.collection(),
      create: waitlist.create(),
      approve: (id, body, options) => waitlist.post(id, 'approve', body, options),
      decline: (id, body, options) => waitlist.post(id, 'decline', body, options),
    },
    maintenance: { ...maintenance.collection(), create: maintenance.create() },
    series: {
      ...series.collection(),
      create: series.create(),
      update: series.update(),
      confirm: series.action('confirm'),
    },
    jobs: {
      ...jobs.collection(),
      create: jobs.create(),
      update: jobs.update(),
      release: (id, body, options) => jobs.post(id, 'release', body, options),
      finish: jobs.action('finish'),
      renew: jobs.action('renew'),
      logs: (id, query, options) => transport.json('GET', `${jobs.pathOf(id)}/logs`, { ...options, query }),
    },
    uploads: {
      create: uploads.create(),
      list: (options) => transport.json('GET', '/uploads', options),
      get: (id, options) => transport.json('GET', uploads.pathOf(id), options),
      delete: uploads.collection().delete,
    },
    providers: {
      ...providers.collection(),
      put: providers.put(),
      putMany: (items, options) => transport.json('PUT', '/providers', { ...options, body: { items } }),
      updateMany: (body, options) => transport.json('PATCH', '/providers', { ...options, body }),
      update: providers.update(),
      impact: (name, options) => transport.json('GET', `${providers.pathOf(name)}/impact`, options),
    },
    projects: {
      ...projects.collection(),
      put: projects.put(),
      members: (name) => new Endpoint<wire.Member>(transport, `${projects.pathOf(name)}/members`).listing(),
      limits: (name, query, options) =>
        transport.json('GET', `${projects.pathOf(name)}/limits`, { ...options, query }),
      update: projects.update(),
    },
    users: { ...users.collection(), put: users.put(), update: users.update() },
    tokens: { ...tokens.collection(), create: tokens.create() },
    invites: {
      ...invites.collection(),
      create: invites.create(),
      mail: (id, body, options) => invites.post(id, 'mail', body, options),
      own: (options) => transport.json('GET', '/invite', options),
      accept: ({ token, ...options } = {}) =>
        transport.json('POST', '/invite/accept', {
          ...options,
          body: token === undefined ? undefined : { token },
        }),
    },
    feeds: { ...feeds.collection(), create: feeds.create() },
    subscriptions: { ...subscriptions.collection(), create: subscriptions.create() },
    calendar: {
      get: (query, options) => transport.json('GET', '/calendar', { ...options, query }),
      providers: new Endpoint<wire.CalendarRow>(transport, '/calendar/providers').listing(),
      groups: (query, options) => transport.json('GET', '/calendar/groups', { ...options, query }),
    },
    events: {
      ...new Endpoint<wire.LeaseholdEvent>(transport, '/events').listing(),
      follow: (query, options) => follow(transport, query, options),
    },
    siteLimits: {
      get: (options) => transport.json('GET', '/site/limits', options),
      put: (body, options) => transport.json('PUT', '/site/limits', { ...options, body }),
      delete: (options) => transport.json('DELETE', '/site/limits', options),
    },
    rates: {
      get: (options) => transport.json('GET', '/rates', options),
      put: (body, options) => transport.json('PUT', '/rates', { ...options, body }),
      delete: (options) => transport.json('DELETE', '/rates', options),
    },
    notices: new Endpoint<wire.Notice>(transport, '/notices').listing(),
    audit: new Endpoint<wire.AuditEntry>(transport, '/audit').listing(),
    demand: {
      get: (query, options) => transport.json('GET', '/usage/demand', { ...options, query }),
      requests: new Endpoint<wire.UnmetRequest>(transport, '/usage/demand/requests').listing(),
    },
    drivers: new Endpoint<wire.Driver>(transport, '/drivers').listing(),
    grants(driver) {
      const root = `/drivers/${encodeURIComponent(driver)}`;
      const grants = new Endpoint<wire.Grant>(transport, `${root}/grants`);
      return {
        ...grants.listing(),
        get: grants.collection().get,
        report: grants.put(),
        reportMany: (items, options) =>
          transport.json('POST', `${root}/reports`, { ...options, body: { items } }),
        changes: (query, options) => transport.json('GET', `${root}/changes`, { ...options, query }),
        holder: (user, options) =>
          transport.json('GET', `${root}/holders/${encodeURIComponent(user)}`, options),
        appendLog: (id, body, options) =>
          transport.json('POST', `${grants.pathOf(id)}/logs`, { ...options, body }),
      };
    },
    forecast: (body, options) => transport.json('POST', '/forecast', { ...options, body }),
    offers: (body, options) => transport.json('POST', '/offers', { ...options, body }),
    preview: (body, options) => transport.json('POST', '/preview', { ...options, body }),
    usage: (query, options) => transport.json('GET', '/usage', { ...options, query }),
    labels: (query, options) => transport.json('GET', '/labels', { ...options, query }),
    capacity: (query, options) => transport.json('GET', '/usage/capacity', { ...options, query }),
    me: (options) => transport.json('GET', '/me', options),
    bounds: (options) => transport.json('GET', '/bounds', options),
    backup: async (options) =>
      (await transport.send('GET', '/backup', { ...options })).body as ReadableStream<Uint8Array>,
    check: (options) => transport.json('GET', '/check', options),
  };
}
