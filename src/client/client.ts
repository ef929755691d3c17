import type { Action, Collection, Create, DeleteOptions, Listing, Put, Update } from './collection.ts';
import type { FollowOptions, FollowQuery } from './follow.ts';
import type { CallOptions, MatchOptions, PostOptions } from './transport.ts';
import type * as wire from './types.ts';

/** The calls of the native API. `createClient` makes one. */
export interface Client {
  readonly leases: Collection<wire.Lease, wire.LeaseQuery> & {
    /** Cancels a lease, or ends it. With `grace`, such as `10m`, an active lease ends that much later. */
    delete(
      id: string,
      options?: DeleteOptions & { readonly grace?: string | undefined },
    ): Promise<wire.Lease>;
    create: Create<wire.LeaseRequest, wire.Lease>;
    /**
     * Books a lease under the id, and on the providers, that it has in another calendar. Only an
     * administrator may.
     */
    import: Create<wire.LeaseImportRequest, wire.Lease>;
    /** Books many leases in one request: all or none, or with `skipConflicts` each that fits. */
    createMany: Create<wire.BulkLeaseRequest, wire.BulkLeases>;
    update: Update<wire.LeasePatchRequest, wire.Lease>;
    /** Tells whether a change to a lease would fit, and why. It changes nothing. */
    forecast(id: string, body: wire.LeasePatchRequest, options?: PostOptions): Promise<wire.Forecast>;
    confirm: Action<wire.Lease>;
    renew: Action<wire.Lease>;
    /** Tells how far a lease could be extended. */
    latestEnd(id: string, options?: CallOptions): Promise<wire.LatestEnd>;
    /** Swaps one of a lease's providers for another, or changes nothing. */
    replace(id: string, body: wire.ReplaceRequest, options?: PostOptions): Promise<wire.Lease>;
  };
  /** `delete` withdraws an entry. */
  readonly waitlist: Collection<wire.WaitlistEntry, wire.WaitlistQuery> & {
    /** Asks for a lease, or for a change to one. It is `booked` in the reply if it can be granted at once. */
    create: Create<wire.WaitlistRequest, wire.WaitlistEntry>;
    /** Waives the limits that refuse an entry, for its one lease or change. */
    approve(id: string, body?: wire.WaitlistDecision, options?: MatchOptions): Promise<wire.WaitlistEntry>;
    decline(id: string, body?: wire.WaitlistDecision, options?: MatchOptions): Promise<wire.WaitlistEntry>;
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
    release(id: string, body?: wire.ReleaseRequest, options?: MatchOptions): Promise<wire.Job>;
    finish: Action<wire.Job>;
    renew: Action<wire.Job>;
    /**
     * Returns a page of a job's output. Pass the page's `resume` as the cursor to get what follows, now or
     * later.
     */
    logs(id: string, query?: wire.LogQuery, options?: CallOptions): Promise<wire.LogPage>;
  };
  /** The pieces of the folders that jobs carry. */
  readonly uploads: {
    create: Create<wire.UploadRequest, wire.Upload>;
    list(options?: CallOptions): Promise<wire.Page<wire.Upload>>;
    get(id: string, options?: CallOptions): Promise<wire.UploadData>;
    delete(id: string, options?: CallOptions): Promise<wire.Upload>;
  };
  readonly providers: Collection<wire.Provider, wire.ProviderQuery> & {
    put: Put<wire.ProviderRequest, wire.Provider>;
    /** Stores all of the providers, or none. */
    putMany(
      items: readonly wire.NamedProviderRequest[],
      options?: CallOptions,
    ): Promise<wire.StoredProviders>;
    /** Makes one change to all of the providers, or to none. */
    updateMany(body: wire.ProvidersPatchRequest, options?: CallOptions): Promise<{ items: wire.Provider[] }>;
    update: Update<wire.ProviderPatchRequest, wire.Provider>;
    /** Tells who is affected if a provider drains, goes down or is deleted. */
    impact(name: string, options?: CallOptions): Promise<wire.Impact>;
  };
  readonly projects: Collection<wire.Project, wire.PageQuery> & {
    put: Put<wire.ProjectRequest, wire.Project>;
    members(name: string): Listing<wire.Member, wire.PageQuery>;
    /** Tells what is used and what is left under each of a project's limits. */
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
    /** Mails an invite to its person. The server does not keep the secret, so the caller sends it. */
    mail(id: string, body: { secret: string }, options?: PostOptions): Promise<wire.Invite>;
    /** Reads the invite whose secret is this client's `token`. */
    own(options?: CallOptions): Promise<wire.Invite>;
    /**
     * Accepts the invite whose secret is this client's `token`, and returns a token for its user. It works
     * once. With `token`, the caller chooses the new secret, and so has it even if the reply is lost.
     */
    accept(options?: CallOptions & { readonly token?: string }): Promise<wire.NewToken>;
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
    /** Tells what is free over a range. */
    get(query?: wire.CalendarQuery, options?: CallOptions): Promise<wire.Calendar>;
    /** Lists what is booked on each provider over a range. */
    providers: Listing<wire.CalendarRow, wire.CalendarRowsQuery>;
    /** Counts the providers that have each value of a label. */
    groups(query?: wire.CalendarGroupsQuery, options?: CallOptions): Promise<wire.CalendarGroups>;
  };
  readonly events: Listing<wire.LeaseholdEvent, wire.EventQuery> & {
    /** Follows events live, and reconnects without missing one. */
    follow(query?: FollowQuery, options?: FollowOptions): AsyncGenerator<wire.LeaseholdEvent, void>;
  };
  /** The limits that bind every project. Only an administrator may change them. */
  readonly siteLimits: {
    get(options?: CallOptions): Promise<wire.SiteLimits>;
    put(body: wire.SiteLimitsRequest, options?: MatchOptions): Promise<wire.SiteLimits>;
    delete(options?: MatchOptions): Promise<wire.SiteLimits>;
  };
  readonly rates: {
    get(options?: CallOptions): Promise<wire.Rates>;
    /** Sets the prices of what is booked from now on. Only an administrator may. */
    put(body: wire.RatesRequest, options?: MatchOptions): Promise<wire.Rates>;
    delete(options?: MatchOptions): Promise<wire.Rates>;
  };
  /** What the caller was told, latest first. */
  readonly notices: Listing<wire.Notice, wire.NoticeQuery>;
  /** The changes that callers made. Only an administrator may read them. */
  readonly audit: Listing<wire.AuditEntry, wire.AuditQuery>;
  readonly demand: {
    /** Sums what was refused or had to wait, by class and selector. */
    get(query?: wire.DemandQuery, options?: CallOptions): Promise<wire.UnmetDemand>;
    readonly requests: Listing<wire.UnmetRequest, wire.UnmetRequestQuery>;
  };
  readonly drivers: Listing<wire.Driver, wire.PageQuery>;
  /** Returns the calls on the grants that a driver should enforce. */
  grants(driver: string): Listing<wire.Grant, wire.GrantQuery> &
    Pick<Collection<wire.Grant, never>, 'get'> & {
      report(id: string, body: wire.GrantReport, options?: MatchOptions): Promise<wire.Grant>;
      /** Sends many reports. One that is refused keeps no other out. */
      reportMany(items: wire.GrantReports['items'], options?: PostOptions): Promise<wire.StoredReports>;
      /** Returns what has changed on the driver's providers since a cursor, and can wait for a change. */
      changes(query?: wire.DriverChangesQuery, options?: CallOptions): Promise<wire.DriverChanges>;
      /** Returns how a user may log in now, for a driver that lets someone in after their grant is gone. */
      holder(user: string, options?: CallOptions): Promise<wire.Holder>;
      /** Adds to the log of a job's grant. What has been received already is left out. */
      appendLog(id: string, body: wire.AppendLogRequest, options?: CallOptions): Promise<wire.AppendedLog>;
    };
  /** Tells whether a lease would fit, and why. It books nothing. */
  forecast(body: wire.ForecastRequest, options?: PostOptions): Promise<wire.Forecast>;
  /** Finds the starts at which some reservations fit, earliest first. */
  offers(body: wire.OffersRequest, options?: PostOptions): Promise<wire.Offers>;
  /** Tells which leases and jobs a change would affect. It changes nothing. Only an administrator may. */
  preview(body: wire.PreviewRequest, options?: PostOptions): Promise<wire.Preview>;
  /** Returns the resource-hours that were leased, used, idle and borrowed over a range. */
  usage(query?: wire.UsageQuery, options?: CallOptions): Promise<wire.Usage>;
  /** Returns the labels and classes that the matching providers have. */
  labels(query?: wire.LabelsQuery, options?: CallOptions): Promise<wire.Labels>;
  /** Tells how much of the site is leased, lent and idle, both now and over a range. */
  capacity(query?: wire.CapacityQuery, options?: CallOptions): Promise<wire.Capacity>;
  me(options?: CallOptions): Promise<wire.Me>;
  bounds(options?: CallOptions): Promise<wire.Bounds>;
  /** Downloads the file that `leasehold restore` reads. Only an administrator may. */
  backup(options?: CallOptions): Promise<ReadableStream<Uint8Array>>;
  /** Audits the tables for broken promises. Only an administrator may. */
  check(options?: CallOptions): Promise<wire.Check>;
}
