import type { Action, Collection, Create, Listing, Put, Update } from './collection.ts';
import type { FollowOptions, FollowQuery } from './follow.ts';
import type { CallOptions, MatchOptions, PostOptions } from './transport.ts';
import type * as wire from './types.ts';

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
