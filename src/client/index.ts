import {
  type Action,
  type Collection,
  type Create,
  Endpoint,
  type Listing,
  type Put,
  type Update,
} from './collection.ts';
import { type FollowOptions, type FollowQuery, follow } from './follow.ts';
import {
  type CallOptions,
  type ClientOptions,
  type MatchOptions,
  type PostOptions,
  Transport,
} from './transport.ts';
import type * as wire from './types.ts';

export { collect } from './collection.ts';
export { LeaseholdError, UnreachableError } from './errors.ts';
export type { FollowOptions, FollowQuery } from './follow.ts';
export type { CallOptions, ClientOptions, MatchOptions, PostOptions } from './transport.ts';
export type * from './types.ts';

export interface Client {
  readonly leases: Collection<wire.Lease, wire.LeaseQuery> & {
    create: Create<wire.LeaseRequest, wire.Lease>;
    /** For an administrator: books a lease under the id, and on the providers, that it has elsewhere. */
    import: Create<wire.LeaseImportRequest, wire.Lease>;
    update: Update<wire.LeasePatchRequest, wire.Lease>;
    /** What would become of that change, and why. It changes nothing. */
    forecast(id: string, body: wire.LeasePatchRequest, options?: PostOptions): Promise<wire.Forecast>;
    confirm: Action<wire.Lease>;
    renew: Action<wire.Lease>;
    /** How far it could be extended. */
    latestEnd(id: string, options?: CallOptions): Promise<wire.LatestEnd>;
    /** Swaps one of its providers for another, or changes nothing. */
    replace(id: string, body: wire.ReplaceRequest, options?: PostOptions): Promise<wire.Lease>;
  };
  readonly maintenance: Collection<wire.Maintenance, wire.PageQuery> & {
    create: Create<wire.MaintenanceRequest, wire.PlannedMaintenance>;
  };
  readonly series: Listing<wire.SeriesSummary, wire.SeriesQuery> &
    Pick<Collection<wire.Series, never>, 'get' | 'delete'> & {
      create: Create<wire.SeriesRequest, wire.Series>;
      update: Update<wire.SeriesPatchRequest, wire.Series>;
      confirm: Action<wire.Series>;
    };
  readonly jobs: Collection<wire.Job, wire.JobQuery> & {
    create: Create<wire.JobRequest, wire.Job>;
    update: Update<wire.JobPatchRequest, wire.Job>;
    /** Answers a notice before its deadline. */
    release(id: string, body?: wire.ReleaseRequest, options?: PostOptions): Promise<wire.Job>;
    finish: Action<wire.Job>;
    renew: Action<wire.Job>;
    /** A page of its output. Pass the page's `resume` as the cursor to get what follows, now or later. */
    logs(id: string, query?: wire.LogQuery, options?: CallOptions): Promise<wire.LogPage>;
  };
  readonly providers: Collection<wire.Provider, wire.ProviderQuery> & {
    put: Put<wire.ProviderRequest, wire.Provider>;
    /** Stores all of them, or none. */
    putMany(
      items: readonly wire.NamedProviderRequest[],
      options?: CallOptions,
    ): Promise<wire.StoredProviders>;
    update: Update<wire.ProviderPatchRequest, wire.Provider>;
    /** Who is affected if it drains, goes down or is deleted. */
    impact(name: string, options?: CallOptions): Promise<wire.Impact>;
  };
  readonly projects: Collection<wire.Project, wire.PageQuery> & {
    put: Put<wire.ProjectRequest, wire.Project>;
    members(name: string): Listing<wire.Member, wire.PageQuery>;
    /** What is taken and what is left under each of its limits. */
    limits(name: string, query?: wire.StandingQuery, options?: CallOptions): Promise<wire.Standing>;
    update: Update<wire.ProjectRequest, wire.Project>;
  };
  readonly users: Collection<wire.User, wire.PageQuery> & {
    put: Put<wire.UserRequest, wire.User>;
    update: Update<wire.UserPatchRequest, wire.User>;
  };
  readonly tokens: Collection<wire.Token, wire.TokenQuery> & {
    create: Create<wire.TokenRequest, wire.NewToken>;
  };
  readonly invites: Collection<wire.Invite, wire.PageQuery> & {
    create: Create<wire.InviteRequest, wire.NewInvite>;
    /** For a client whose `token` is an invite's secret: what it offers. */
    own(options?: CallOptions): Promise<wire.Invite>;
    /** For such a client: uses the invite up, and gives its user a token. */
    accept(options?: CallOptions): Promise<wire.NewToken>;
  };
  readonly feeds: Collection<wire.Feed, wire.FeedQuery> & {
    create(body?: wire.FeedRequest, options?: PostOptions): Promise<wire.NewFeed>;
  };
  readonly subscriptions: Listing<wire.Subscription, wire.SubscriptionQuery> &
    Pick<Collection<wire.Subscription, never>, 'get'> &
    Pick<Collection<wire.SubscriptionSummary, never>, 'delete'> & {
      create: Create<wire.SubscriptionRequest, wire.NewSubscription>;
    };
  readonly calendar: {
    /** What is free over a range. */
    get(query?: wire.CalendarQuery, options?: CallOptions): Promise<wire.Calendar>;
    /** What each provider holds over a range. */
    providers: Listing<wire.CalendarRow, wire.CalendarRowsQuery>;
    /** How many of those rows each value of a label has. */
    groups(query?: wire.CalendarGroupsQuery, options?: CallOptions): Promise<wire.CalendarGroups>;
  };
  readonly events: Listing<wire.LeaseholdEvent, wire.EventQuery> & {
    /** Follows live, and reconnects without missing an event. */
    follow(query?: FollowQuery, options?: FollowOptions): AsyncGenerator<wire.LeaseholdEvent, void>;
  };
  readonly drivers: Listing<wire.Driver, wire.PageQuery>;
  /** The grants that a driver should enforce. */
  grants(driver: string): Listing<wire.Grant, wire.GrantQuery> &
    Pick<Collection<wire.Grant, never>, 'get'> & {
      report(id: string, body: wire.GrantReport, options?: MatchOptions): Promise<wire.Grant>;
      /** Adds to the log of a job's grant. What has been received already is left out. */
      appendLog(id: string, body: wire.AppendLogRequest, options?: CallOptions): Promise<wire.AppendedLog>;
    };
  /** What would become of a lease, and why. It holds nothing. */
  forecast(body: wire.ForecastRequest, options?: PostOptions): Promise<wire.Forecast>;
  /** The starts at which some reservations fit, earliest first. */
  offers(body: wire.OffersRequest, options?: PostOptions): Promise<wire.Offers>;
  /** Resource-hours leased, used, idle and borrowed over a range. */
  usage(query?: wire.UsageQuery, options?: CallOptions): Promise<wire.Usage>;
  /** The labels and classes that the matching providers have. */
  labels(query?: wire.LabelsQuery, options?: CallOptions): Promise<wire.Labels>;
  /** How much of the site is leased, lent and idle: now, and over a range. */
  capacity(query?: wire.CapacityQuery, options?: CallOptions): Promise<wire.Capacity>;
  me(options?: CallOptions): Promise<wire.Me>;
  bounds(options?: CallOptions): Promise<wire.Bounds>;
  /** For an administrator: the file that `leasehold restore` reads. */
  backup(options?: CallOptions): Promise<ReadableStream<Uint8Array>>;
  /** For an administrator: audits the tables for broken promises. */
  check(options?: CallOptions): Promise<wire.Check>;
}

/** A typed client of one server. A call that fails throws a `LeaseholdError` or an `UnreachableError`. */
export function createClient(settings: ClientOptions): Client {
  const transport = new Transport(settings);
  const leases = new Endpoint<wire.Lease>(transport, '/leases');
  const maintenance = new Endpoint<wire.Maintenance>(transport, '/maintenance');
  const series = new Endpoint<wire.Series>(transport, '/series');
  const jobs = new Endpoint<wire.Job>(transport, '/jobs');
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
      create: leases.create(),
      import: new Endpoint<wire.Lease>(transport, '/leases/import').create(),
      update: leases.update(),
      forecast: (id, body, options) =>
        transport.json('POST', `${leases.pathOf(id)}/forecast`, { ...options, body }),
      confirm: leases.action('confirm'),
      renew: leases.action('renew'),
      latestEnd: (id, options) => transport.json('GET', `${leases.pathOf(id)}/latest-end`, options),
      replace: (id, body, options) => leases.post(id, 'replace', body, options),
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
    providers: {
      ...providers.collection(),
      put: providers.put(),
      putMany: (items, options) => transport.json('PUT', '/providers', { ...options, body: { items } }),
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
      own: (options) => transport.json('GET', '/invite', options),
      accept: (options) => transport.json('POST', '/invite/accept', options),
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
    drivers: new Endpoint<wire.Driver>(transport, '/drivers').listing(),
    grants(driver) {
      const grants = new Endpoint<wire.Grant>(transport, `/drivers/${encodeURIComponent(driver)}/grants`);
      return {
        ...grants.listing(),
        get: grants.collection().get,
        report: grants.put(),
        appendLog: (id, body, options) =>
          transport.json('POST', `${grants.pathOf(id)}/logs`, { ...options, body }),
      };
    },
    forecast: (body, options) => transport.json('POST', '/forecast', { ...options, body }),
    offers: (body, options) => transport.json('POST', '/offers', { ...options, body }),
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
