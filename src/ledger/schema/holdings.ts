// The tables of leases, series and jobs, and of what follows from them: allocations, grants and usage.

import { type SQL, sql } from 'drizzle-orm';
import { boolean, index, jsonb, pgTable, pgView, text } from 'drizzle-orm/pg-core';
import type { Allocation } from '../../model/allocation.ts';
import type { GrantState, GrantWant } from '../../model/grant.ts';
import { type Claim, type Job, type Run, UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import type { Lease, Series } from '../../model/lease.ts';
import { FINISHED_LEASE_STATUSES, UNFINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import type { UsageInterval } from '../../model/usage.ts';
import type { Labels } from '../../model/values/selectors.ts';
import type { WaitlistEntry } from '../../model/waitlist.ts';
import { instant, key, whole } from './columns.ts';

function statusIn(statuses: readonly string[]): SQL {
  return sql.raw(`status in (${statuses.map((status) => `'${status}'`).join(', ')})`);
}

/**
 * The conditions for the rows that belong in memory. Each has an index, so that a long history does not slow
 * a start.
 */
export const UNFINISHED = {
  leases: statusIn(UNFINISHED_LEASE_STATUSES),
  series: statusIn(['ongoing']),
  waitlist: statusIn(['waiting']),
  jobs: statusIn(UNFINISHED_JOB_STATUSES),
  stints: sql`(keep_until is not null or ends_at is null)`,
};

export const FINISHED_LEASES = statusIn(FINISHED_LEASE_STATUSES);
/** A finished lease's end, or its start if it was cancelled with none. */
export const LAST_INSTANT = sql`coalesce(ends_at, starts_at)`;

/** The condition for the few leases that have assignees. A query must repeat it to use their index. */
export const HAS_ASSIGNEES = sql`jsonb_path_exists(reservations, '$[*].assignTo')`;

const owned = {
  id: key().primaryKey(),
  version: whole().notNull(),
  serial: whole().notNull(),
  name: key(),
  labels: jsonb().$type<Labels>().notNull(),
  project: key().notNull(),
  user: key('user_name'),
  byProgram: boolean().notNull(),
  createdAt: instant().notNull(),
};

const holding = { ...owned, renewWithinSeconds: whole(), renewBy: instant() };

export const series = pgTable(
  'series',
  {
    ...owned,
    status: text().$type<Series['status']>().notNull(),
    repeat: text().notNull(),
    timeZone: text().notNull(),
    booked: whole().notNull(),
    skipped: jsonb().$type<Series['skipped']>().notNull(),
    localSeconds: whole(),
  },
  ({ serial, project }) => [
    index('series_in_order').on(serial),
    index('series_by_project').on(project, serial),
    index('series_unfinished').on(serial).where(UNFINISHED.series),
  ],
);

export const leases = pgTable(
  'leases',
  {
    ...holding,
    status: text().$type<Lease['status']>().notNull(),
    start: instant('starts_at').notNull(),
    end: instant('ends_at'),
    readyAt: instant().notNull(),
    activeSince: instant(),
    degraded: boolean().notNull(),
    reservations: jsonb().$type<Lease['reservations']>().notNull(),
    holdUntil: instant(),
    warnBeforeSeconds: whole().notNull(),
    warnedEnd: instant(),
    overridesLimits: boolean().notNull(),
    waivedLimits: jsonb().$type<Lease['waivedLimits']>().notNull().default([]),
    moveUpSeconds: whole(),
    notBefore: instant(),
    retry: jsonb().$type<Lease['retry']>(),
    resizedAt: instant(),
    price: jsonb().$type<Lease['price']>(),
    revisedAt: instant(),
    owedRepair: jsonb().$type<Lease['owedRepair']>(),
    isConfirming: boolean().notNull(),
    failures: jsonb().$type<Lease['failures']>().notNull(),
    warnings: jsonb().$type<Lease['warnings']>().notNull().default([]),
    lendIdle: boolean().notNull(),
    isBusy: boolean().notNull(),
    lentUntil: instant(),
    releaseIfIdleSeconds: whole(),
    idleSince: instant(),
    idleWarnedAt: instant(),
    series: key(),
    blazar: jsonb().$type<Lease['blazar']>(),
  },
  ({ serial, project, user, name, series }) => [
    index('leases_in_order').on(serial),
    index('leases_by_project').on(project, serial),
    index('leases_by_name').on(name).where(sql`name is not null`),
    index('leases_by_series').on(series, serial).where(sql`series is not null`),
    index('leases_handed_out').on(serial).where(HAS_ASSIGNEES),
    index('leases_unfinished').on(serial).where(UNFINISHED.leases),
    index('leases_finished_by_project').on(project, LAST_INSTANT).where(FINISHED_LEASES),
    index('leases_finished_by_user').on(user, LAST_INSTANT).where(FINISHED_LEASES),
  ],
);

export const waitlist = pgTable(
  'waitlist',
  {
    ...owned,
    status: text().$type<WaitlistEntry['status']>().notNull(),
    waitingFor: text().$type<WaitlistEntry['waitingFor']>(),
    lease: key(),
    start: instant('starts_at').notNull(),
    end: instant('ends_at'),
    isEarliest: boolean().notNull(),
    lastChance: instant(),
    reservations: jsonb().$type<WaitlistEntry['reservations']>().notNull(),
    terms: jsonb().$type<WaitlistEntry['terms']>(),
    change: jsonb().$type<WaitlistEntry['change']>(),
    message: text(),
    askedBy: text().notNull(),
    displaced: key(),
    blockedBy: jsonb().$type<WaitlistEntry['blockedBy']>().notNull(),
    waivedLimits: jsonb().$type<WaitlistEntry['waivedLimits']>().notNull(),
    decidedBy: text(),
    reason: text(),
    closedAt: instant(),
    lastTurn: whole().notNull(),
    retry: jsonb().$type<WaitlistEntry['retry']>(),
  },
  ({ serial, project, lease, closedAt }) => [
    index('waitlist_in_order').on(serial),
    index('waitlist_by_project').on(project, serial),
    index('waitlist_by_lease').on(lease, serial).where(sql`lease is not null`),
    index('waitlist_unfinished').on(serial).where(UNFINISHED.waitlist),
    index('waitlist_by_closing').on(closedAt).where(sql`closed_at is not null`),
  ],
);

export const jobs = pgTable(
  'jobs',
  {
    ...holding,
    status: text().$type<Job['status']>().notNull(),
    demand: jsonb().$type<Job['demand']>().notNull(),
    noticeSeconds: whole().notNull(),
    minRunSeconds: whole().notNull(),
    durationSeconds: whole(),
    onReclaim: text().$type<Job['onReclaim']>().notNull(),
    resumeOn: text().$type<Job['resumeOn']>().notNull(),
    homes: jsonb().$type<Job['homes']>(),
    failures: jsonb().$type<Job['failures']>().notNull().default([]),
    warnings: jsonb().$type<Job['warnings']>().notNull().default([]),
    priority: whole().notNull(),
    lease: key(),
    isAssigneeOnly: boolean().notNull().default(false),
    notify: boolean().notNull().default(false),
    fairShare: jsonb().$type<NonNullable<Job['fairShare']>>(),
    earmark: jsonb().$type<Required<Claim>>(),
    run: jsonb().$type<Run>(),
    claim: jsonb().$type<NonNullable<Job['claim']>>(),
    ranSeconds: whole().notNull(),
    reclaims: whole().notNull(),
    price: jsonb().$type<Job['price']>(),
    firstWait: jsonb().$type<Job['firstWait']>(),
    checkpoint: text(),
    work: jsonb().$type<NonNullable<Job['work']>>(),
    exitCode: whole(),
    reason: text(),
  },
  ({ serial, project, name, lease }) => [
    index('jobs_in_order').on(serial),
    index('jobs_by_project').on(project, serial),
    index('jobs_by_name').on(name).where(sql`name is not null`),
    index('jobs_by_lease').on(lease, serial).where(sql`lease is not null`),
    index('jobs_unfinished').on(serial).where(UNFINISHED.jobs),
  ],
);

const ALLOCATION = sql.raw(`allocation ->> 'provider' as provider, (allocation -> 'copy')::integer as copy,
    allocation ->> 'role' as role, allocation -> 'resources' as resources,
    allocation -> 'items' as items, allocation -> 'numa' as numa, allocation ? 'whole' as whole,
    allocation ? 'broken' as broken, allocation ? 'awaited' as awaited`);

/** One row for each copy of a lease, finished or not, and of a job that holds capacity. */
export const allocations = pgView('allocations', {}).as(sql`
  select 'lease' as kind, id, project, status, starts_at, ends_at, reservation ->> 'id' as reservation,
    ${ALLOCATION}
  from leases, jsonb_array_elements(reservations) as reservation,
    jsonb_array_elements(reservation -> 'allocations') as allocation
  union all
  select 'job', id, project, status, to_timestamp((run ->> 'start')::float8),
    to_timestamp((run ->> 'deadline')::float8), null,
    ${ALLOCATION}
  from jobs, jsonb_array_elements(run -> 'allocations') as allocation
`);

export const grants = pgTable('grants', {
  id: key().primaryKey(),
  version: whole().notNull(),
  serial: whole().notNull(),
  driver: key().notNull(),
  lease: key(),
  job: key(),
  source: text().notNull(),
  project: key().notNull(),
  user: key('user_name'),
  allocation: jsonb().$type<Allocation>().notNull(),
  start: instant('starts_at').notNull(),
  end: instant('ends_at'),
  deadline: instant(),
  want: text().$type<GrantWant>().notNull(),
  state: text().$type<GrantState>(),
  busy: boolean(),
  message: text(),
  isEntered: boolean().notNull(),
  isBlocked: boolean().notNull(),
  hasTeardownFailed: boolean().notNull().default(false),
  answerBy: instant(),
  forgetAt: instant(),
});

/** The usage intervals. The table keeps the name under which it was released. */
export const stints = pgTable(
  'stints',
  {
    id: key().primaryKey(),
    serial: whole().notNull(),
    kind: text().$type<UsageInterval['kind']>().notNull(),
    holder: key().notNull(),
    project: key().notNull(),
    user: key('user_name'),
    start: instant('starts_at').notNull(),
    end: instant('ends_at'),
    amounts: jsonb().$type<UsageInterval['amounts']>().notNull(),
    allocations: jsonb().$type<UsageInterval['allocations']>().notNull(),
    keepUntil: instant(),
  },
  ({ serial, end }) => [
    index('stints_by_end').on(end),
    index('stints_kept').on(serial).where(UNFINISHED.stints),
  ],
);
