import type { LeaseImportRequest } from '../../client/index.ts';
import { Refusal } from '../../model/refusal.ts';
import type { ReservationSpec } from '../../model/reservation.ts';
import { isoDuration } from '../../model/time/durations.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { plainResources } from '../../model/values/amounts.ts';
import { leaseImportRequest } from '../../model/wire/leases.ts';
import { projectOf } from '../settings.ts';
import { type ReservationRequest, reservationRequest } from '../translation/requests.ts';
import { translate } from '../translation/reservations.ts';
import type { ImportRun } from './report.ts';
import type { SourceLease } from './source-site.ts';

/** Says why one lease cannot be imported. */
export class LeftOutError extends Error {}

interface Context extends Pick<ImportRun, 'projects' | 'now'> {
  /** The names of the imported hosts, by Blazar's id. */
  readonly hostNames: ReadonlyMap<string, string>;
  /** The id of each copy's host, by the reservation's id. */
  readonly hostIds: ReadonlyMap<string, readonly string[]>;
  /** Records how the imported lease differs from the original. */
  readonly note: (message: string) => void;
}

type SourceReservation = SourceLease['reservations'][number];
type Imported = LeaseImportRequest['reservations'][number];

function termsOf(given: SourceReservation, { note }: Context): ReservationRequest {
  const isFlavor = given.resource_type === 'flavor:instance';
  if (isFlavor) note("Its flavor:instance is a virtual:instance of the flavor's sizes here");
  if (given.before_end === 'snapshot') note('Nothing takes a snapshot before its end here');
  const { data, error } = reservationRequest.safeParse(
    isFlavor ? { ...given, resource_type: 'virtual:instance', resource_properties: '' } : given,
  );
  if (data) return data;
  const causes = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new LeftOutError(`Its ${given.resource_type} reservation has no like here (${causes.join('; ')})`);
}

/**
 * An expression that no selector can express is dropped. That is acceptable, because the lease keeps its
 * hosts.
 */
function specOf(terms: ReservationRequest, { hostNames, note }: Context): ReservationSpec {
  const catalog = { flavors: [], nameOfHost: (id: string) => hostNames.get(id), hasProperty: () => true };
  try {
    return translate(terms, catalog, 'reservation').spec;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    note(`Its requirements are dropped, so any host may replace one that fails (${error.message})`);
    const anywhere = { hypervisor_properties: '', resource_properties: '' };
    return translate({ ...terms, ...anywhere }, catalog, 'reservation').spec;
  }
}

function providersOf({ id }: SourceReservation, { hostIds, hostNames }: Context): string[] {
  const ids = hostIds.get(id) ?? [];
  const lost = ids.find((hostId) => !hostNames.has(hostId));
  if (lost !== undefined) throw new LeftOutError(`Its host ${lost} did not come over`);
  if (ids.length === 0) throw new LeftOutError(`Blazar has no host for its reservation ${id}; book it anew`);
  return ids.map((hostId) => hostNames.get(hostId) as string);
}

function reservationOf(given: SourceReservation, context: Context): Imported {
  const terms = termsOf(given, context);
  const { count, minCount = count, resources, where, together, apart } = specOf(terms, context);
  const asked = {
    count,
    resources: resources && plainResources(resources),
    where,
    together,
    apart,
    pinned: true,
  };
  if (terms.resource_type === 'virtual:floatingip') {
    const required = terms.required_floatingips;
    if (required.length < count)
      context.note('Blazar does not tell which floating IPs it holds, so it may get others');
    return { ...asked, items: required.length > 0 ? { ip: required } : undefined };
  }
  const providers = providersOf(given, context);
  if (providers.length < minCount)
    context.note(`Blazar holds only ${providers.length} of its ${minCount} copies`);
  const least = Math.min(minCount, providers.length);
  return {
    ...asked,
    count: Math.max(count, providers.length),
    minCount: least < count ? least : undefined,
    providers,
  };
}

/**
 * Returns the request that imports a Blazar lease. Throws a `LeftOutError`, or a `Refusal` if its terms are
 * invalid.
 */
export function requestOf(lease: SourceLease, context: Context): LeaseImportRequest {
  const project = projectOf(context.projects, lease.project_id);
  if (project === undefined)
    throw new LeftOutError(`Its project has no name here; pass --project ${lease.project_id}=NAME`);
  if (lease.reservations.length === 0) throw new LeftOutError('It reserves nothing');
  if (lease.status === 'ERROR') context.note('It is in ERROR in Blazar; delete it here if it is not wanted');
  const warnsAt =
    lease.events.find(({ event_type }) => event_type === 'before_end_lease')?.time ?? lease.end_date;
  const request = {
    id: lease.id,
    name: lease.name || undefined,
    project,
    start:
      lease.status === 'ACTIVE' || lease.start_date <= context.now()
        ? 'now'
        : formatInstant(lease.start_date),
    end: formatInstant(lease.end_date),
    warnBefore: isoDuration(Math.max(0, lease.end_date - warnsAt)),
    reservations: lease.reservations.map((given) => reservationOf(given, context)),
  };
  // The server checks this too. It is checked here so that a dry run finds the same faults.
  const issue = leaseImportRequest.safeParse(request).error?.issues[0];
  if (issue) throw new LeftOutError(`${issue.path.join('.')}: ${issue.message}`);
  return request;
}
