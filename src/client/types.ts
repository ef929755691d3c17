// The request and reply types of the API, under the names that the client's users know.

export type { EventType } from '../model/event-types.ts';
export type { JobStatus } from '../model/job.ts';
export type { SeriesStatus } from '../model/lease.ts';
export type { LeaseStatus } from '../model/lease-status.ts';
export type { Role } from '../model/people.ts';
export type { FilterName } from '../model/provider.ts';
export type { ErrorCode } from '../model/refusal.ts';
export type { EntryStatus as WaitlistStatus, WaitingFor } from '../model/waitlist.ts';
export type { AllocationReply as Allocation } from '../model/wire/allocations.ts';
export type { AuditEntryReply as AuditEntry, AuditQuery } from '../model/wire/audit.ts';
export type { BulkLeaseReply as BulkLeases, BulkLeaseRequest } from '../model/wire/bulk-leases.ts';
export type {
  BlockReply as Block,
  CalendarGroupsQuery,
  CalendarGroupsReply as CalendarGroups,
  CalendarQuery,
  CalendarReply as Calendar,
  CalendarRowReply as CalendarRow,
  CalendarRowsQuery,
} from '../model/wire/calendar.ts';
export type {
  FeedQuery,
  FeedReply as Feed,
  FeedRequest,
  InviteReply as Invite,
  InviteRequest,
  NewFeedReply as NewFeed,
  NewInviteReply as NewInvite,
  NewTokenReply as NewToken,
  TokenQuery,
  TokenReply as Token,
  TokenRequest,
} from '../model/wire/credentials.ts';
export type {
  DemandItemReply as DemandItem,
  DemandQuery,
  DemandReply as UnmetDemand,
  UnmetRequestQuery,
  UnmetRequestReply as UnmetRequest,
} from '../model/wire/demand.ts';
export type { EventQuery, EventReply as LeaseholdEvent } from '../model/wire/events.ts';
export type {
  ForecastReply as Forecast,
  ForecastRequest,
  LatestEndReply as LatestEnd,
  OfferReply as Offer,
  OffersReply as Offers,
  OffersRequest,
  ReservationForecastReply as ReservationForecast,
} from '../model/wire/forecasts.ts';
export type {
  ChangesQuery as DriverChangesQuery,
  ChangesReply as DriverChanges,
  DriverReply as Driver,
  GrantQuery,
  GrantReply as Grant,
  HolderReply as Holder,
  ReportRequest as GrantReport,
  ReportsReply as StoredReports,
  ReportsRequest as GrantReports,
} from '../model/wire/grants.ts';
export type {
  AppendedLogReply as AppendedLog,
  AppendLogRequest,
  LogPageReply as LogPage,
  LogPieceReply as LogPiece,
  LogQuery,
} from '../model/wire/job-logs.ts';
export type {
  JobPatchRequest,
  JobQuery,
  JobReply as Job,
  JobRequest,
  ReleaseRequest,
} from '../model/wire/jobs.ts';
export type {
  LeaseImportRequest,
  LeasePatchRequest,
  LeaseQuery,
  LeaseReply as Lease,
  LeaseRequest,
  ReplaceRequest,
} from '../model/wire/leases.ts';
export type {
  LimitFinding,
  LimitReply as Limit,
  LimitRequest,
  LimitStandingReply as LimitStanding,
  SiteLimitsReply as SiteLimits,
  SiteLimitsRequest,
  StandingQuery,
  StandingReply as Standing,
} from '../model/wire/limits.ts';
export type {
  MaintenanceReply as Maintenance,
  MaintenanceRequest,
  PlannedMaintenanceReply as PlannedMaintenance,
} from '../model/wire/maintenance.ts';
export type { NoticeQuery, NoticeReply as Notice } from '../model/wire/notices.ts';
export type { PageQuery, PageReply as Page } from '../model/wire/paging.ts';
export type {
  MemberReply as Member,
  MeReply as Me,
  ProjectReply as Project,
  ProjectRequest,
  UserPatchRequest,
  UserReply as User,
  UserRequest,
} from '../model/wire/people.ts';
export type { PreviewReply as Preview, PreviewRequest } from '../model/wire/preview.ts';
export type { Problem } from '../model/wire/problem.ts';
export type {
  ClassReply as ResourceClass,
  ImpactReply as Impact,
  LabelReply as Label,
  LabelsQuery,
  LabelsReply as Labels,
  NamedProviderRequest,
  ProviderPatchRequest,
  ProviderQuery,
  ProviderReply as Provider,
  ProviderRequest,
  ProvidersPatchRequest,
  ProvidersReply as StoredProviders,
} from '../model/wire/providers.ts';
export type { RateReply as Rate, RatesReply as Rates, RatesRequest } from '../model/wire/rates.ts';
export type {
  ReservationPatchRequest,
  ReservationReply as Reservation,
  ReservationRequest,
} from '../model/wire/reservations.ts';
export type {
  OccurrenceReply as Occurrence,
  SeriesPatchRequest,
  SeriesQuery,
  SeriesReply as Series,
  SeriesRequest,
  SeriesSummaryReply as SeriesSummary,
} from '../model/wire/series.ts';
export type { BoundsReply as Bounds, CheckReply as Check } from '../model/wire/site.ts';
export type {
  NewSubscriptionReply as NewSubscription,
  SubscriptionQuery,
  SubscriptionReply as Subscription,
  SubscriptionRequest,
  SubscriptionSummaryReply as SubscriptionSummary,
} from '../model/wire/subscriptions.ts';
export type {
  UploadDataReply as UploadData,
  UploadReply as Upload,
  UploadRequest,
} from '../model/wire/uploads.ts';
export type {
  CapacityQuery,
  CapacityReply as Capacity,
  SplitReply as Split,
  UsageItemReply as UsageItem,
  UsageQuery,
  UsageReply as Usage,
} from '../model/wire/usage.ts';
export type {
  DecisionRequest as WaitlistDecision,
  EntryQuery as WaitlistQuery,
  EntryReply as WaitlistEntry,
  EntryRequest as WaitlistRequest,
} from '../model/wire/waitlist.ts';
