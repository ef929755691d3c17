import {
  collect,
  type Feed,
  type Invite,
  type Job,
  type JobQuery,
  type Lease,
  LeaseholdError,
  type LeaseQuery,
  type Maintenance,
  type Series,
  type SeriesQuery,
  type SeriesSummary,
  type Subscription,
  type Token,
} from '../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../model/job.ts';
import { UNFINISHED_LEASE_STATUSES } from '../model/lease-status.ts';
import { Failure } from '../terminal/failure.ts';
import { among, find, MOST_LISTED } from './finder.ts';
import type { Session } from './session.ts';

/** A name gets used again and again, so a lease that is unfinished hides its namesakes that are over. */
export function findLease({ client, clock }: Session, key: string): Promise<Lease> {
  const search = async (query: LeaseQuery): Promise<Lease[]> =>
    (await client.leases.list({ ...query, limit: MOST_LISTED + 1 })).items;
  return find(key, {
    noun: 'lease',
    byName: [() => search({ name: key, status: UNFINISHED_LEASE_STATUSES }), () => search({ name: key })],
    byIdPrefix: (idPrefix) => search({ idPrefix }),
    traits: ({ project, status, start }) => [project, status, clock.withZone(start)],
  });
}

export async function findSeries({ client, clock }: Session, key: string): Promise<Series> {
  const search = async (query: SeriesQuery): Promise<SeriesSummary[]> =>
    (await client.series.list({ ...query, limit: MOST_LISTED + 1 })).items;
  const { id } = await find(key, {
    noun: 'series',
    lister: 'series',
    byName: [() => search({ name: key, status: ['ongoing'] }), () => search({ name: key })],
    byIdPrefix: (idPrefix) => search({ idPrefix }),
    traits: ({ project, status, createdAt }) => [project, status, clock.withZone(createdAt)],
  });
  return client.series.get(id);
}

export function findJob({ client, clock }: Session, key: string): Promise<Job> {
  const search = async (query: JobQuery): Promise<Job[]> =>
    (await client.jobs.list({ ...query, limit: MOST_LISTED + 1 })).items;
  return find(key, {
    noun: 'job',
    byName: [() => search({ name: key, status: UNFINISHED_JOB_STATUSES }), () => search({ name: key })],
    byIdPrefix: (idPrefix) => search({ idPrefix }),
    traits: ({ project, status, createdAt }) => [project, status, clock.withZone(createdAt)],
  });
}

export async function findToken({ client, clock }: Session, key: string): Promise<Token> {
  const tokens = await collect(client.tokens.all());
  return find(key, {
    noun: 'token',
    ...among(tokens, key),
    traits: ({ user, project, createdAt }) => [user ?? project ?? 'admin', clock.withZone(createdAt)],
  });
}

/** An invite goes by the name of its user. */
export async function findInvite({ client, clock }: Session, key: string): Promise<Invite> {
  const invites = (await collect(client.invites.all())).map((invite) => ({ ...invite, name: invite.user }));
  const { name: _, ...invite } = await find(key, {
    noun: 'invite',
    ...among(invites, key),
    traits: ({ invitedBy, createdAt }) => [invitedBy, clock.withZone(createdAt)],
  });
  return invite;
}

export async function findFeed({ client, clock }: Session, key: string): Promise<Feed> {
  const feeds = await collect(client.feeds.all());
  return find(key, {
    noun: 'feed',
    ...among(feeds, key),
    traits: ({ user, createdAt }) => [user ?? '', clock.withZone(createdAt)],
  });
}

export async function findSubscription({ client }: Session, key: string): Promise<Subscription> {
  const subscriptions = await collect(client.subscriptions.all());
  return find(key, {
    noun: 'subscription',
    ...among(subscriptions, key),
    traits: ({ project, url }) => [project, url],
  });
}

export async function findMaintenance({ client, clock }: Session, key: string): Promise<Maintenance> {
  const windows = await collect(client.maintenance.all());
  return find(key, {
    noun: 'maintenance window',
    lister: 'maintenance',
    ...among(windows, key),
    traits: ({ where, start }) => [where, clock.withZone(start)],
  });
}

/** A PUT would replace the object that `existing` reads, so adding looks first. */
export async function requireAbsent(existing: Promise<unknown>, remedy: string): Promise<void> {
  try {
    await existing;
  } catch (error) {
    if (error instanceof LeaseholdError && error.code === 'not-found') return;
    throw error;
  }
  throw new Failure('conflict', remedy);
}
