import type { Ledger } from '../../ledger/ledger.ts';
import type { LeaseScope } from '../../ledger/queries.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Feed } from '../../model/credentials.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { partSeenBy } from '../../scheduler/access/assignees.ts';
import { canSee } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { visibleProjects } from '../routes/holdings.ts';

/** A feed shows the leases in any of these. */
function scopesOf({ project }: Feed, owner: Caller): LeaseScope[] {
  const { user, admin } = owner;
  const projects = visibleProjects(owner, project ?? undefined);
  if (project !== null || (user === null && !admin)) return [{ projects }];
  const own = { projects, holder: { user, byProgram: false } };
  return user === null ? [own] : [own, { projects: null, assignedTo: user }];
}

function unfinishedIn({ state: { holders } }: View, { projects, holder, assignedTo }: LeaseScope): Lease[] {
  return assignedTo === undefined
    ? holders.firstHeld(projects, holder, BOUNDS.feedLeases)
    : holders.firstAssigned(assignedTo, BOUNDS.feedLeases);
}

function latestOfEach(leases: readonly Lease[]): Lease[] {
  return [...new Map(leases.map((lease) => [lease.id, lease])).values()];
}

function byStart(a: Lease, b: Lease): number {
  return a.start - b.start || a.serial - b.serial;
}

/** Of a lease that someone else handed out, only the owner's copies: those are the hosts that they can use. */
function ownPart(owner: Caller, lease: Lease): Lease {
  const isHolder = canSee(owner, lease) && (owner.user === null || lease.user === owner.user);
  return isHolder ? lease : partSeenBy({ ...owner, admin: false, projects: {} }, lease);
}

/**
 * The unfinished leases that start first, and the lately finished ones that end last. The view is read
 * before the tables, so a lease that finishes meanwhile is found twice and never missed.
 */
export async function leasesOf(ledger: Ledger, view: View, feed: Feed, owner: Caller): Promise<Lease[]> {
  const scopes = scopesOf(feed, owner);
  const unfinished = latestOfEach(scopes.flatMap((scope) => unfinishedIn(view, scope)))
    .sort(byStart)
    .slice(0, BOUNDS.feedLeases);
  const from = view.now - BOUNDS.feedAgeSeconds;
  const found = await Promise.all(
    scopes.map((scope) => ledger.finishedLeases(scope, from, BOUNDS.feedFinishedLeases)),
  );
  const finished = latestOfEach(found.flat())
    .sort((a, b) => (b.end ?? b.start) - (a.end ?? a.start))
    .slice(0, BOUNDS.feedFinishedLeases);
  return latestOfEach([...unfinished, ...finished])
    .sort(byStart)
    .map((lease) => (feed.project === null ? ownPart(owner, lease) : lease));
}
