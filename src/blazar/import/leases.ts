import { collect, type Lease, LeaseholdError, type LeaseImportRequest } from '../../client/index.ts';
import { isUnfinishedLease, UNFINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import { Refusal } from '../../model/refusal.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { groupBy } from '../../model/values/lists.ts';
import { bookingsOfRequest, bookingsOfStored, HostBookings } from './double-bookings.ts';
import type { Hosts } from './hosts.ts';
import { LeftOutError, requestOf } from './lease-request.ts';
import type { ImportRun } from './report.ts';
import type { SourceLease, SourceSite } from './source-site.ts';

const OVER = ['TERMINATING', 'TERMINATED', 'DELETING'];
/** These errors concern one lease. Any other error would stop every lease. */
const REFUSALS = ['invalid-request', 'no-capacity', 'conflict'];

/** Of two leases that were promised one host, the one that is using it keeps it, or else the older. */
function byPrecedence(a: SourceLease, b: SourceLease): number {
  const rank = ({ status }: SourceLease): number => (status === 'ACTIVE' ? 0 : status === 'ERROR' ? 2 : 1);
  return rank(a) - rank(b) || a.created_at - b.created_at || a.id.localeCompare(b.id);
}

function hostIdsByReservation({ allocations }: SourceSite): Map<string, string[]> {
  const copies = allocations.flatMap(({ resource_id, reservations }) =>
    reservations.map(({ id }) => ({ id, resource_id })),
  );
  return new Map(
    Array.from(
      groupBy(copies, ({ id }) => id),
      ([id, own]) => [id, own.map(({ resource_id }) => resource_id)],
    ),
  );
}

async function storedLease({ client }: ImportRun, id: string): Promise<Lease | undefined> {
  return client.leases.get(id).catch((error: unknown) => {
    if (error instanceof LeaseholdError && error.code === 'not-found') return undefined;
    throw error;
  });
}

/** Throws if Blazar has promised something that the lease's earlier import does not give. */
function requireSameAsSource(stored: Lease, request: LeaseImportRequest): void {
  const hosts = stored.reservations.map(({ allocations }) =>
    allocations
      .map(({ provider }) => provider)
      .sort()
      .join(),
  );
  const differences = [
    request.start !== 'now' && request.start !== stored.start && `the start ${request.start}`,
    request.end !== stored.end && `the end ${request.end}`,
    request.reservations.some(({ providers }) => providers && !hosts.includes(providers.toSorted().join())) &&
      'other hosts',
  ].filter(Boolean);
  if (differences.length > 0)
    throw new LeftOutError(
      `It is here, but in Blazar has ${differences.join(' and ')}; change one of the two`,
    );
}

function requireNoDoubleBooking(
  { report, now }: ImportRun,
  booked: HostBookings,
  request: LeaseImportRequest,
): void {
  const byHost = groupBy(bookingsOfRequest(request, now()), ({ host }) => host);
  const clashes = [...byHost.values()].flatMap((own) => booked.against(own));
  for (const clash of clashes)
    report.doubleBookings.push({
      ...clash,
      start: formatInstant(clash.start),
      end: formatInstant(clash.end),
    });
  if (clashes.length > 0)
    throw new LeftOutError('It is double-booked; move it in Blazar and run this again, or book it anew');
}

/** Returns a function that makes a project unless it exists. */
async function projectMaker({ client, report }: ImportRun): Promise<(name: string) => Promise<void>> {
  const stored = new Set((await collect(client.projects.all())).map(({ name }) => name));
  return async (name) => {
    const tally = report.projects[stored.has(name) ? 'present' : 'added'];
    if (tally.includes(name)) return;
    if (!stored.has(name) && !report.dryRun) await client.projects.put(name);
    tally.push(name);
  };
}

function isAboutOneLease(error: unknown): error is Error {
  return (
    error instanceof LeftOutError ||
    error instanceof Refusal ||
    (error instanceof LeaseholdError && REFUSALS.includes(error.code))
  );
}

export async function copyLeases(run: ImportRun, site: SourceSite, hosts: Hosts): Promise<void> {
  const { client, report, projects, now } = run;
  const booked = new HostBookings(hosts.sizes);
  for await (const lease of client.leases.all({ status: UNFINISHED_LEASE_STATUSES }))
    booked.add(bookingsOfStored(lease));
  const ensureProject = await projectMaker(run);
  const context = { projects, now, hostNames: hosts.names, hostIds: hostIdsByReservation(site) };

  /** Imports one lease, and returns notes on how it differs from the original. */
  async function copy(lease: SourceLease): Promise<Iterable<string>> {
    const notes = new Set<string>();
    const request = requestOf(lease, { ...context, note: (message) => void notes.add(message) });
    const stored = await storedLease(run, request.id);
    if (stored) {
      const isOver = !isUnfinishedLease(stored);
      if (!isOver) requireSameAsSource(stored, request);
      report.leases.present.push(lease.id);
      return isOver ? [`It is ${stored.status} here, and stays so`] : [];
    }
    requireNoDoubleBooking(run, booked, request);
    await ensureProject(request.project as string);
    if (!report.dryRun) await client.leases.import(request);
    booked.add(bookingsOfRequest(request, now()));
    report.leases.added.push(lease.id);
    return notes;
  }

  for (const lease of site.leases.toSorted(byPrecedence)) {
    const about = `lease ${lease.name} (${lease.id})`;
    try {
      if (OVER.includes(lease.status) || lease.end_date <= now()) report.leases.finished++;
      else for (const message of await copy(lease)) report.notes.push({ about, message });
    } catch (error) {
      if (!isAboutOneLease(error)) throw error;
      report.leftOut.push({ about, message: error.message });
    }
  }
}
