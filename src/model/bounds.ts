import type { Cause } from './refusal.ts';
import { DAY, HOUR, MINUTE } from './time/durations.ts';

/** Every maximum that does not depend on the site. `GET /bounds` publishes them. */
export const BOUNDS = {
  bodyBytes: 8 * 2 ** 20,
  /** A page of leases, series, jobs, grants or events ends early once it is about this large. */
  pageBytes: 4 * 2 ** 20,
  pageSize: 1000,
  reportsPerRequest: 1000,
  providersPerRequest: 20_000,
  leasesPerRequest: 250,
  providers: 100_000,
  classesPerProvider: 32,
  itemsPerClass: 65_536,
  numaCells: 16,
  cpusPerCell: 4096,
  labels: 128,
  selectorLength: 4096,
  /** The longest name, label key or class. */
  nameLength: 253,
  /** The longest label value, checkpoint or SSH key. */
  textLength: 4096,
  sshKeys: 64,
  /** The most limits that one project may have. */
  limits: 64,
  rates: 256,
  /** The most requests of one project in a day that are kept as unmet demand. */
  unmetPerDay: 2000,
  projectsPerUser: 1000,
  /** Only invites that are still open count. */
  invitesPerCaller: 1000,
  /** A person with this many tokens and sessions may make no more tokens, but can still sign in. */
  tokensPerUser: 1000,
  feedsPerCaller: 50,
  /** A feed shows the unfinished leases that start first, and the finished leases that end last. */
  feedLeases: 1000,
  feedFinishedLeases: 250,
  /** The most copies in one job, or in all the reservations of one request for leases. */
  copies: 10_000,
  reservations: 100,
  occurrences: 1000,
  /** The most copies in all the occurrences of one series. */
  seriesCopies: 10_000,
  /** The most arguments in a job's command. `argumentLength` bounds each argument and each value of `env`. */
  arguments: 1024,
  argumentLength: 65_536,
  variables: 256,
  /** A folder that a job carries is sent in up to `uploadsPerJob` pieces of `uploadBytes`. */
  uploadBytes: 2 * 2 ** 20,
  uploadsPerJob: 32,
  uploadsPerCaller: 1000,
  uploadBytesPerCaller: 2 ** 30,
  /** A new job can name an upload for this long after it was sent. */
  uploadAgeSeconds: 60 * MINUTE,
  /** The most output in one request. Of a job's whole output, the newest `logBytes` are kept. */
  logPieceBytes: 2 ** 20,
  logBytes: 16 * 2 ** 20,
  logPieces: 100_000,
  calendarSlots: 10_000,
  calendarGroups: 2500,
  /**
   * The most keys or classes that `GET /labels` lists, and the most values of each key. Its counts include
   * them all.
   */
  listedKeys: 250,
  listedValues: 250,
  offers: 100,
  /**
   * The most candidates, and the most rejected providers, that a forecast lists for one reservation. Its
   * counts include them all.
   */
  forecastProviders: 250,
  subscriptionsPerProject: 100,
  urlLength: 2048,
  /** A subscription's waiting events are counted only up to this number. All of them are delivered. */
  countedBacklog: 10_000,
  horizonSeconds: 5 * 366 * DAY,
  /** The longest that a driver's request waits for a change. */
  waitSeconds: 5 * MINUTE,
  holdForSeconds: DAY,
  renewWithinSeconds: 30 * DAY,
  releaseIfIdleSeconds: 30 * DAY,
  cleaningTimeSeconds: 7 * DAY,
  reclaimMarginSeconds: DAY,
  confirmWithinSeconds: DAY,
  downGraceSeconds: DAY,
  inviteExpirySeconds: 30 * DAY,
  /** A finished lease leaves a feed this long after its end. */
  feedAgeSeconds: 30 * DAY,
  budgetPerSeconds: 5 * 366 * DAY,
  /** A finished job's output is deleted once it is this old. */
  logAgeSeconds: 30 * DAY,
  liveObjectsPerProject: 1_000_000,
  waitingEntriesPerProject: 20_000,
  /** An entry's `position` is counted only up to this number. The order itself is always kept. */
  countedPositions: 1000,
  /** An entry of the waitlist is deleted this long after it stopped waiting. */
  entryAgeSeconds: 90 * DAY,
} as const;

/** A start this far in the past still means now. */
export const START_GRACE_SECONDS = 5 * MINUTE;

/**
 * How much one project may have in progress in one server process. A project gets less while other projects
 * are busy too.
 */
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
  /** How long the audit and the unmet requests are kept. */
  readonly keepAuditSeconds: number;
  /** How long a job runs before it gives way to someone with a smaller share. Null means that it never does. */
  readonly fairShareAfterSeconds: number | null;
  /** The first rate counts for one caller, and the second for one address. Null means no limit. */
  readonly requestsPerMinute: number | null;
  readonly failedSignInsPerMinute: number | null;
  /** The memory that all live records may take together, in units of `LEASE_WEIGHT`. Null means no limit. */
  readonly maxLiveLeases: number | null;
  /** Whether memory ends soon after `maxLiveLeases`, as a Worker's does. Elsewhere a larger site still opens. */
  readonly isMemoryFixed: boolean;
  /** The runtime chooses these limits to suit the memory that it has. */
  readonly concurrency: ConcurrencyLimits;
}

export const DEFAULT_POLICY: Policy = {
  openCalendar: false,
  makeRoom: true,
  maxNoticeSeconds: 15 * MINUTE,
  maxMinRunSeconds: 15 * MINUTE,
  keepAuditSeconds: 731 * DAY,
  fairShareAfterSeconds: HOUR,
  requestsPerMinute: 1_200_000,
  failedSignInsPerMinute: 600,
  maxLiveLeases: null,
  isMemoryFixed: false,
  concurrency: { concurrentRequests: 5000, concurrentBodyBytes: 32 * 2 ** 20, concurrentStreams: 5000 },
};

/** Returns the cause of a refusal for going past one of the bounds that count something. */
export function pastBound(bound: keyof typeof BOUNDS): Cause {
  return { kind: 'bound', bound, most: BOUNDS[bound] };
}
