export type { EventType } from '../model/change.ts';
export type { FilterName } from '../model/filters.ts';
export type { JobStatus } from '../model/job.ts';
export type { LeaseStatus } from '../model/lease.ts';
export type { Role } from '../model/people.ts';
export type { ErrorCode } from '../model/refusal.ts';
export type { SeriesStatus } from '../model/series.ts';
export type {
  ForecastReply as Forecast,
  ForecastRequest,
  LatestEndReply as LatestEnd,
  OfferReply as Offer,
  OffersReply as Offers,
  OffersRequest,
  ReservationForecastReply as ReservationForecast,
} from '../model/wire/advice.ts';
export type { AllocationReply as Allocation } from '../model/wire/allocations.ts';
export type { BoundsReply as Bounds } from '../model/wire/bounds.ts';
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
  CapacityQuery,
  CapacityReply as Capacity,
  SplitReply as Split,
} from '../model/wire/capacity.ts';
export type { DriverReply as Driver } from '../model/wire/drivers.ts';
export type { EventQuery, EventReply as LeaseholdEvent } from '../model/wire/events.ts';
export type {
  FeedQuery,
  FeedReply as Feed,
  FeedRequest,
  NewFeedReply as NewFeed,
} from '../model/wire/feeds.ts';
export type { GrantQuery, GrantReply as Grant, ReportRequest as GrantReport } from '../model/wire/grants.ts';
export type { ImpactReply as Impact } from '../model/wire/impact.ts';
export type {
  InviteReply as Invite,
  InviteRequest,
  NewInviteReply as NewInvite,
} from '../model/wire/invites.ts';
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
  ClassReply as ResourceClass,
  LabelReply as Label,
  LabelsQuery,
  LabelsReply as Labels,
} from '../model/wire/labels.ts';
export type {
  LeaseImportRequest,
  LeasePatchRequest,
  LeaseQuery,
  LeaseReply as Lease,
  LeaseRequest,
  ReplaceRequest,
} from '../model/wire/leases.ts';
export type { LimitFinding, LimitReply as Limit, LimitRequest } from '../model/wire/limits.ts';
export type {
  MaintenanceReply as Maintenance,
  MaintenanceRequest,
  PlannedMaintenanceReply as PlannedMaintenance,
} from '../model/wire/maintenance.ts';
export type { OccurrenceReply as Occurrence } from '../model/wire/occurrences.ts';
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
export type { Problem } from '../model/wire/problem.ts';
export type {
  NamedProviderRequest,
  ProviderPatchRequest,
  ProviderQuery,
  ProviderReply as Provider,
  ProviderRequest,
  ProvidersReply as StoredProviders,
} from '../model/wire/providers.ts';
export type {
  ReservationPatchRequest,
  ReservationReply as Reservation,
  ReservationRequest,
} from '../model/wire/reservations.ts';
export type {
  SeriesPatchRequest,
  SeriesQuery,
  SeriesReply as Series,
  SeriesRequest,
  SeriesSummaryReply as SeriesSummary,
} from '../model/wire/series.ts';
export type {
  LimitStandingReply as LimitStanding,
  StandingQuery,
  StandingReply as Standing,
} from '../model/wire/standing.ts';
export type {
  NewSubscriptionReply as NewSubscription,
  SubscriptionQuery,
  SubscriptionReply as Subscription,
  SubscriptionRequest,
  SubscriptionSummaryReply as SubscriptionSummary,
} from '../model/wire/subscriptions.ts';
export type {
  NewTokenReply as NewToken,
  TokenQuery,
  TokenReply as Token,
  TokenRequest,
} from '../model/wire/tokens.ts';
export type { CheckReply as Check } from '../model/wire/upkeep.ts';
export type { UsageItemReply as UsageItem, UsageQuery, UsageReply as Usage } from '../model/wire/usage.ts';
