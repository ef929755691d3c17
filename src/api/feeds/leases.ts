import type { HistoryQuery, Ledger } from '../../ledger/ledger.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Feed } from '../../model/feed.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { canSee } from '../../scheduler/access.ts';
import { isAssignedTo, partSeenBy } from '../../scheduler/leasing/assignees.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { visibleProjects } from '../routes/holdings.ts';

type Scope = Pick<HistoryQuery<'leases'>, 'projects' | 'user' | 'byProgram' | 'assignedTo'>;

/** A feed shows the leases in any of these. */
function scopesOf({ project }: Feed, owner: Caller): Scope[] {
  const { user, admin } = owner;
  const projects = visibleProjects(owner, project ?? undefined);
  if (project !== null) return [{ projects }];
  if (user === null) return [admin ? { projects, user, byProgram: false } : { projects }];
  return [
    { projects, user },
    { projects: null, assignedTo: user },
  ];
}

function isIn({ projects, user, byProgram, assignedTo }: Scope, owner: Caller, lease: Lease): boolean {
  if (assignedTo !== undefined) return isAssignedTo(owner, lease);
  return (
    (user === undefined || lease.user === user) &&
    (byProgram === undefined || lease.byProgram === byProgram) &&
    (projects === null || projects.includes(lease.project))
  );
}

/**
 * The unfinished leases that start first, and the lately finished ones that were booked last. The view is read
 * before the tables, so a lease that finishes meanwhile is found twice and never missed.
 */
export async function leasesOf(ledger: Ledger, view: View, feed: Feed, owner: Caller): Promise<Lease[]> {
  const scopes = scopesOf(feed, owner);
  const unfinished = [...view.state.records.leases.values()]
    .filter((lease) => scopes.some((scope) => isIn(scope, owner, lease)))
    .sort((a, b) => a.start - b.start || a.serial - b.serial)
    .slice(0, BOUNDS.feedLeases);
  const from = view.now - BOUNDS.feedAgeSeconds;
  const query = { statuses: ['ended', 'cancelled', 'expired'], from, order: 'newest' } as const;
  const pages = await Promise.all(
    scopes.map((scope) => ledger.list('leases', { ...query, ...scope, limit: BOUNDS.feedFinishedLeases })),
  );
  const finished = latestOfEach(pages.flatMap(({ items }) => items))
    .filter(({ start, end }) => (end ?? start) > from)
    .sort((a, b) => b.serial - a.serial)
    .slice(0, BOUNDS.feedFinishedLeases);
  return latestOfEach([...unfinished, ...finished])
    .sort((a, b) => a.start - b.start || a.serial - b.serial)
    .map((lease) => (feed.project === null ? ownPart(owner, lease) : lease));
}

function latestOfEach(leases: readonly Lease[]): Lease[] {
  return [...new Map(leases.map((lease) => [lease.id, lease])).values()];
}

/** Of a lease that someone else handed out, only the owner's copies: those are the hosts that they can use. */
function ownPart(owner: Caller, lease: Lease): Lease {
  const isHolder = canSee(owner, lease) && (owner.user === null || lease.user === owner.user);
  return isHolder ? lease : partSeenBy({ ...owner, admin: false, projects: {} }, lease);
}
