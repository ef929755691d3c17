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
  type WaitlistEntry,
  type WaitlistQuery,
} from '../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../model/job.ts';
import { UNFINISHED_LEASE_STATUSES } from '../model/lease-status.ts';
import { Failure } from '../terminal/failure.ts';
import { aligned } from '../terminal/output.ts';
import type { Named } from './display/values.ts';
import type { Session } from './session.ts';

/** With a shorter prefix, a mistyped name would too often match the start of some id. */
const SHORTEST_PREFIX = 4;

const MOST_LISTED = 10;

/** How to look for one kind of object. */
interface Finder<Item> {
  readonly noun: string;
  /** The command that lists this kind, if it is not the plural of `noun`. */
  readonly lister?: string;
  /** Searches by name, in order of preference. The first that finds anything is used. */
  readonly byName: readonly (() => Promise<Item[]>)[];
  byIdPrefix(prefix: string): Promise<Item[]>;
  /** Returns the details that tell an item from others of the same name. */
  details(item: Item): string[];
}

/**
 * Returns the one object that has `key` as its id, its name or the start of its id. It fails if there are
 * none or several.
 */
async function find<Item extends Named>(key: string, finder: Finder<Item>): Promise<Item> {
  const { noun, lister = `${noun}s` } = finder;
  const prefixed = key.length >= SHORTEST_PREFIX ? await finder.byIdPrefix(key.toLowerCase()) : [];
  const exact = prefixed.find(({ id }) => id === key.toLowerCase());
  if (exact) return exact;
  const matches = [
    ...new Map([...(await named(finder)), ...prefixed].map((item) => [item.id, item])).values(),
  ];
  if (matches.length > 1) throw ambiguityFailure(finder, key, matches);
  if (matches[0]) return matches[0];
  const short = key.length < SHORTEST_PREFIX ? ` (give at least ${SHORTEST_PREFIX} characters of an id)` : '';
  throw new Failure(
    'not-found',
    `No ${noun} has the name or id ${JSON.stringify(key)}${short}. "leasehold ${lister}" lists them.`,
  );
}

async function named<Item>({ byName }: Finder<Item>): Promise<Item[]> {
  for (const search of byName) {
    const found = await search();
    if (found.length > 0) return found;
  }
  return [];
}

function ambiguityFailure<Item extends Named>(
  finder: Finder<Item>,
  key: string,
  matches: readonly Item[],
): Failure {
  const rows = matches
    .slice(0, MOST_LISTED)
    .map((item) => ['', item.id, item.name ?? '-', ...finder.details(item)]);
  const lines = [
    `${JSON.stringify(key)} matches more than one ${finder.noun}. Give one of these ids:`,
    ...aligned(rows),
    ...(matches.length > MOST_LISTED ? ['  … and more'] : []),
  ];
  return new Failure('invalid-request', lines.join('\n'), { matches: matches.map(({ id }) => id) });
}

/**
 * Searches a list in memory. It serves the kinds that the server cannot search, which are few enough to fetch
 * whole.
 */
function among<Item extends Named>(items: Item[], key: string): Pick<Finder<Item>, 'byName' | 'byIdPrefix'> {
  return {
    byName: [async () => items.filter(({ name }) => name === key)],
    byIdPrefix: async (prefix) => items.filter(({ id }) => id.startsWith(prefix)),
  };
}

/**
 * Finds a lease. Names are often used again, so an unfinished lease is preferred to finished ones of the same
 * name.
 */
export function findLease({ client, clock }: Session, key: string): Promise<Lease> {
  const search = async (query: LeaseQuery): Promise<Lease[]> =>
    (await client.leases.list({ ...query, limit: MOST_LISTED + 1 })).items;
  // A lease of another project is found if the caller has been handed a copy of it.
  const handedOut = async (query: LeaseQuery): Promise<Lease[]> => {
    const { user } = await client.me();
    return user === null ? [] : search({ ...query, assignedTo: user });
  };
  return find(key, {
    noun: 'lease',
    byName: [
      () => search({ name: key, status: UNFINISHED_LEASE_STATUSES }),
      () => handedOut({ name: key, status: UNFINISHED_LEASE_STATUSES }),
      () => search({ name: key }),
    ],
    async byIdPrefix(idPrefix) {
      const own = await search({ idPrefix });
      return own.length > 0 || !/^[\da-f-]+$/.test(idPrefix) ? own : handedOut({ idPrefix });
    },
    details: ({ project, status, start }) => [project, status, clock.withZone(start)],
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
    details: ({ project, status, createdAt }) => [project, status, clock.withZone(createdAt)],
  });
  return client.series.get(id);
}

export function findEntry({ client, clock }: Session, key: string): Promise<WaitlistEntry> {
  const search = async (query: WaitlistQuery): Promise<WaitlistEntry[]> =>
    (await client.waitlist.list({ ...query, limit: MOST_LISTED + 1 })).items;
  return find(key, {
    noun: 'entry',
    lister: 'waitlist',
    byName: [() => search({ name: key, status: ['waiting'] }), () => search({ name: key })],
    byIdPrefix: (idPrefix) => search({ idPrefix }),
    details: ({ project, status, start }) => [project, status, clock.withZone(start)],
  });
}

export function findJob({ client, clock }: Session, key: string): Promise<Job> {
  const search = async (query: JobQuery): Promise<Job[]> =>
    (await client.jobs.list({ ...query, limit: MOST_LISTED + 1 })).items;
  return find(key, {
    noun: 'job',
    byName: [() => search({ name: key, status: UNFINISHED_JOB_STATUSES }), () => search({ name: key })],
    byIdPrefix: (idPrefix) => search({ idPrefix }),
    details: ({ project, status, createdAt }) => [project, status, clock.withZone(createdAt)],
  });
}

export async function findToken({ client, clock }: Session, key: string): Promise<Token> {
  const tokens = await collect(client.tokens.all());
  return find(key, {
    noun: 'token',
    ...among(tokens, key),
    details: ({ user, project, createdAt }) => [user ?? project ?? 'admin', clock.withZone(createdAt)],
  });
}

/** Finds an invite. Its name is the name of its user. */
export async function findInvite({ client, clock }: Session, key: string): Promise<Invite> {
  const invites = (await collect(client.invites.all())).map((invite) => ({ ...invite, name: invite.user }));
  const { name: _, ...invite } = await find(key, {
    noun: 'invite',
    ...among(invites, key),
    details: ({ invitedBy, createdAt }) => [invitedBy, clock.withZone(createdAt)],
  });
  return invite;
}

export async function findFeed({ client, clock }: Session, key: string): Promise<Feed> {
  const feeds = await collect(client.feeds.all());
  return find(key, {
    noun: 'feed',
    ...among(feeds, key),
    details: ({ user, createdAt }) => [user ?? '', clock.withZone(createdAt)],
  });
}

export async function findSubscription({ client }: Session, key: string): Promise<Subscription> {
  const subscriptions = await collect(client.subscriptions.all());
  return find(key, {
    noun: 'subscription',
    ...among(subscriptions, key),
    details: ({ project, url }) => [project, url],
  });
}

export async function findMaintenance({ client, clock }: Session, key: string): Promise<Maintenance> {
  const windows = await collect(client.maintenance.all());
  return find(key, {
    noun: 'maintenance window',
    lister: 'maintenance',
    ...among(windows, key),
    details: ({ where, start }) => [where, clock.withZone(start)],
  });
}

/**
 * Fails with `remedy` if the object exists. An `add` command checks this first, because its PUT would replace
 * the object.
 */
export async function requireAbsent(existing: Promise<unknown>, remedy: string): Promise<void> {
  try {
    await existing;
  } catch (error) {
    if (error instanceof LeaseholdError && error.code === 'not-found') return;
    throw error;
  }
  throw new Failure('conflict', remedy);
}
