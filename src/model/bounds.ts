import { DAY, MINUTE } from './time/durations.ts';

/** Every maximum that does not depend on the site. `GET /bounds` publishes them. */
export const BOUNDS = {
  bodyBytes: 8 * 2 ** 20,
  pageSize: 1000,
  providersPerRequest: 20_000,
  providers: 100_000,
  classesPerProvider: 32,
  itemsPerClass: 65_536,
  numaCells: 16,
  cpusPerCell: 4096,
  labels: 128,
  selectorLength: 4096,
  /** Of any name, label key or class. */
  nameLength: 253,
  /** Of a label's value, a checkpoint or an SSH key. */
  textLength: 4096,
  sshKeys: 64,
  /** Of one project. */
  limits: 64,
  projectsPerUser: 1000,
  /** That are still open. */
  invitesPerCaller: 1000,
  feedsPerCaller: 50,
  /** In one feed: the unfinished ones that start first, and the finished ones that end last. */
  feedLeases: 1000,
  feedFinishedLeases: 250,
  /** Over all the reservations of a lease, or of one job. */
  copies: 10_000,
  reservations: 100,
  occurrences: 1000,
  /** Over all the occurrences of a series. */
  seriesCopies: 10_000,
  /** Of a job's command: how many, and how long each, as is each value of its `env`. */
  arguments: 1024,
  argumentLength: 65_536,
  variables: 256,
  /** Of a job's output: the most in one request, and the most that is kept, which is the newest. */
  logPieceBytes: 2 ** 20,
  logBytes: 16 * 2 ** 20,
  logPieces: 100_000,
  calendarSlots: 10_000,
  calendarGroups: 2500,
  /** By `GET /labels`: keys or classes, and the values of each key. All are counted. */
  listedKeys: 250,
  listedValues: 250,
  offers: 100,
  /** Listed for each reservation of a forecast, as candidates and as rejected. All are counted. */
  forecastProviders: 250,
  subscriptionsPerProject: 100,
  urlLength: 2048,
  /** Of a subscription's waiting events. More are delivered all the same. */
  countedBacklog: 10_000,
  horizonSeconds: 5 * 366 * DAY,
  holdForSeconds: DAY,
  renewWithinSeconds: 30 * DAY,
  releaseIfIdleSeconds: 30 * DAY,
  cleaningTimeSeconds: 7 * DAY,
  reclaimMarginSeconds: DAY,
  confirmWithinSeconds: DAY,
  inviteExpirySeconds: 30 * DAY,
  /** A finished lease leaves a feed this long after its end. */
  feedAgeSeconds: 30 * DAY,
  budgetPerSeconds: 5 * 366 * DAY,
  /** A finished job's output is deleted once it is this old. */
  logAgeSeconds: 30 * DAY,
  liveObjectsPerProject: 1_000_000,
} as const;

/** A start this far in the past still means now. */
export const START_GRACE_SECONDS = 5 * MINUTE;

/** What one project may have under way in one server process. It gets less while others have much too. */
export interface ConcurrencyLimits {
  readonly concurrentRequests: number;
  readonly concurrentBodyBytes: number;
  readonly concurrentStreams: number;
}

/** What an operator chooses for the whole site. Every process of a site should be given the same. */
export interface Policy {
  readonly openCalendar: boolean;
  /** Whether pending leases move so that others fit. */
  readonly makeRoom: boolean;
  readonly maxNoticeSeconds: number;
  readonly maxMinRunSeconds: number;
  /** Of one caller, and from one address. Null is no limit. */
  readonly requestsPerMinute: number | null;
  readonly failedSignInsPerMinute: number | null;
  /** What all live records may weigh together, counted in plain leases. Null is no limit. */
  readonly maxLiveLeases: number | null;
  /** The runtime chooses this, by its memory. */
  readonly concurrency: ConcurrencyLimits;
}

export const DEFAULT_POLICY: Policy = {
  openCalendar: false,
  makeRoom: true,
  maxNoticeSeconds: 15 * MINUTE,
  maxMinRunSeconds: 15 * MINUTE,
  requestsPerMinute: 1_200_000,
  failedSignInsPerMinute: 600,
  maxLiveLeases: null,
  concurrency: { concurrentRequests: 5000, concurrentBodyBytes: 32 * 2 ** 20, concurrentStreams: 5000 },
};
