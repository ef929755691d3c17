import type { Window } from '../../capacity/interval-tree.ts';
import { type Kind, keyOf, type Records, type Write } from '../../model/change.ts';
import { placeOfJob } from '../../model/job.ts';
import { allocationsOf, endOf } from '../../model/lease.ts';
import { identityKey } from '../../model/people.ts';
import { graceOf } from '../../model/provider.ts';
import { retryTimeOf } from '../../model/retry.ts';
import { type Due, type DueTime, jobDue, leaseDue } from './agenda.ts';
import { cleaningBooking, maintenanceBookings } from './booking.ts';
import type { Indexes } from './indexes.ts';

/** How the scheduler treats one kind of record. Every field must be given, so null is always a choice. */
interface KindRules<R> {
  /** Replaces one version of a record with the next in the indexes. Either is missing if it is not live. */
  readonly reindex: ((indexes: Indexes, before: R | undefined, after: R | undefined) => void) | null;
  /** When the record next needs attention. The engine's `WHEN_DUE` says what happens then. */
  readonly due: ((record: R) => DueTime) | null;
  /** The providers that the record is on. */
  readonly providers: ((record: R) => readonly string[]) | null;
  /** The window for which it holds them. Null stands for all time. */
  readonly window: ((record: R) => Window) | null;
}

/** The rules of a record that is only stored. */
const PLAIN = { reindex: null, due: null, providers: null, window: null } as const;

/** Makes a `reindex` that takes the old version out, and then puts the new one in. */
function outThenIn<R>(index: (indexes: Indexes, record: R, isIn: boolean) => void): KindRules<R>['reindex'] {
  return (indexes, before, after) => {
    if (before) index(indexes, before, false);
    if (after) index(indexes, after, true);
  };
}

/** Makes a `reindex` for records that are looked up by the hash of their secret. */
function byHash<R extends { hash: string }>(
  mapIn: (indexes: Indexes) => Map<string, R>,
): KindRules<R>['reindex'] {
  return (indexes, before, after) => {
    if (before) mapIn(indexes).delete(before.hash);
    if (after) mapIn(indexes).set(after.hash, after);
  };
}

function at(start: number | null): DueTime {
  return { start: start ?? Infinity, takesCapacity: false };
}

/** A new kind of record does not compile until it has a row here. */
const RULES = {
  projects: {
    ...PLAIN,
    reindex(indexes, before, after) {
      indexes.indexName('projects', before, after);
      indexes.limits.projectChanged(before, after);
    },
  },
  users: {
    ...PLAIN,
    reindex(indexes, before, after) {
      const { usersByIdentity } = indexes;
      indexes.indexName('users', before, after);
      if (before?.identity) usersByIdentity.delete(identityKey(before.identity));
      if (after?.identity) usersByIdentity.set(identityKey(after.identity), after);
    },
  },
  tokens: { ...PLAIN, reindex: byHash(({ tokensByHash }) => tokensByHash) },
  invites: {
    ...PLAIN,
    reindex: byHash(({ invitesByHash }) => invitesByHash),
    due: ({ expiresAt }) => at(expiresAt),
  },
  feeds: { ...PLAIN, reindex: byHash(({ feedsByHash }) => feedsByHash) },
  providers: {
    ...PLAIN,
    reindex(indexes, before, after) {
      const { inventory, limits, shares } = indexes;
      indexes.indexName('providers', before, after);
      inventory.update(before, after);
      limits.providerChanged(before, after);
      if (before && after && before.owner !== after.owner)
        shares.ownerChanged(after.name, before.owner, after.owner);
    },
    due: (provider) =>
      at(Math.min(graceOf(provider)?.until ?? Infinity, provider.quarantine?.retryAt ?? Infinity)),
    providers: ({ name }) => [name],
  },
  settings: { ...PLAIN, reindex: ({ limits }, before, after) => limits.settingChanged(after ?? before) },
  properties: PLAIN,
  series: PLAIN,
  leases: {
    reindex: (indexes, before, after) => indexes.reindexLease(before, after),
    due: leaseDue,
    providers: (lease) => allocationsOf(lease).map(({ provider }) => provider),
    window: (lease) => ({ start: lease.start, end: endOf(lease) }),
  },
  waitlist: {
    ...PLAIN,
    reindex: outThenIn(({ waiters }, entry, isIn) => waiters.indexEntry(entry, isIn)),
    due: ({ lastChance, retry }) => at(Math.min((lastChance ?? Infinity) + 1, retryTimeOf(retry))),
  },
  cleanings: {
    reindex: outThenIn((indexes, cleaning, isIn) => indexes.indexBooking(cleaningBooking(cleaning), isIn)),
    due: ({ end }) => at(end),
    providers: ({ allocation }) => [allocation.provider],
    window: (cleaning) => cleaning,
  },
  maintenance: {
    reindex: outThenIn((indexes, maintenance, isIn) => {
      for (const booking of maintenanceBookings(maintenance)) indexes.indexBooking(booking, isIn);
    }),
    due: ({ end }) => at(end),
    providers: ({ providers }) => providers,
    window: (maintenance) => maintenance,
  },
  jobs: {
    reindex: outThenIn((indexes, job, isIn) => indexes.indexJob(job, isIn)),
    due: jobDue,
    providers: (job) => (placeOfJob(job)?.allocations ?? []).map(({ provider }) => provider),
    window: null,
  },
  grants: {
    reindex: outThenIn(({ grants }, grant, isIn) => grants.index(grant, isIn)),
    due: ({ answerBy, forgetAt }) => at(answerBy ?? forgetAt),
    providers: ({ allocation }) => [allocation.provider],
    window: null,
  },
  stints: {
    ...PLAIN,
    reindex: outThenIn(({ limits }, interval, isIn) => limits.indexUsage(interval, isIn)),
    due: ({ keepUntil }) => at(keepUntil),
  },
  subscriptions: PLAIN,
} satisfies AllRules;

type AllRules = { readonly [K in Kind]: KindRules<Records[K]> };

/** The kinds of record that can be on the agenda. */
export type TimedKind = { [K in Kind]: (typeof RULES)[K]['due'] extends null ? never : K }[Kind];

function rulesOf<K extends Kind>(kind: K): KindRules<Records[K]> {
  const rules: AllRules = RULES;
  return rules[kind];
}

function agendaEntry<K extends Kind>(kind: K, record: Records[K] | undefined): Due | null {
  const due = record && rulesOf(kind).due?.(record);
  if (!record || !due || due.start === Infinity) return null;
  return { start: due.start, takesCapacity: due.takesCapacity, kind, id: keyOf(record) };
}

/** Replaces one version of a record with the next, in the agenda and in every other index. */
export function reindex<K extends Kind>(
  indexes: Indexes,
  kind: K,
  before: Records[K] | undefined,
  after: Records[K] | undefined,
): void {
  indexes.agenda.replace(agendaEntry(kind, before), agendaEntry(kind, after));
  rulesOf(kind).reindex?.(indexes, before, after);
}

export function providersOf<K extends Kind>({ kind, record }: Write<K>): readonly string[] {
  return rulesOf(kind).providers?.(record) ?? [];
}

export function windowOf<K extends Kind>({ kind, record }: Write<K>): Window {
  return rulesOf(kind).window?.(record) ?? { start: -Infinity, end: Infinity };
}
