import { z } from 'zod';
import { validate } from '../../api/http/request.ts';
import type { BlazarWording } from '../../model/blazar.ts';
import type { Lease } from '../../model/lease.ts';
import { hasStarted } from '../../model/lease-status.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { copiesOf, type Reservation, type ReservationSpec } from '../../model/reservation.ts';
import { isSame } from '../../model/values/patch.ts';
import type { ReservationPatch } from '../../scheduler/admission/terms/reservations.ts';
import { wordingOf } from '../translation/leases.ts';
import { type ReservationRequest, reservationRequest } from '../translation/requests.ts';
import { type Catalog, isSizeless, type Terms, termsOf, translate } from '../translation/reservations.ts';

type Changed = (...fields: string[]) => boolean;

interface Update {
  readonly patch: ReservationPatch;
  readonly wording: BlazarWording;
}

const NO_FILTERS = { hypervisor_properties: '', resource_properties: '' };
const FILTERS = Object.keys(NO_FILTERS);
const CLASSES = { vcpus: 'cpu', memory_mb: 'memory', disk_gb: 'disk' };

function checkFixedFields(after: ReservationRequest, changed: Changed, path: string): void {
  if (changed('network_id')) throw invalid(`${path}.network_id`, 'it cannot change; book another lease');
  if (changed('required_floatingips') && 'network_id' in after && after.required_floatingips.length > 0)
    throw invalid(`${path}.required_floatingips`, 'it can only be emptied; book another lease');
}

/** Blazar's clients count on a started lease losing nothing that it holds. */
function checkNothingLost(
  stored: Reservation,
  before: Terms,
  after: ReservationRequest,
  changed: Changed,
): void {
  if ('max' in after && after.max < copiesOf(stored)) throw new Refusal('no-capacity', NO_HOSTS);
  const isFewer = 'amount' in before && 'amount' in after && after.amount < before.amount;
  if (before.resource_type === 'virtual:floatingip' && isFewer)
    throw new Refusal(
      'invalid-request',
      'This lease has started, so its amount of floating IPs can only grow',
    );
  if (before.resource_type !== 'virtual:instance') return;
  if (isFewer || changed(...Object.keys(CLASSES), 'affinity', ...FILTERS))
    throw new Refusal('conflict', 'This lease has started, so its instances can only grow in amount');
}

/**
 * Patches only what the request changes, so that terms which Blazar's fields cannot express stay as they are.
 */
function patchOf(before: Terms, spec: ReservationSpec, changed: Changed): ReservationPatch {
  const { count, minCount = null, where = null, together = null, apart = null, resources = {} } = spec;
  const sizes = Object.entries(CLASSES).flatMap(([field, name]) =>
    changed(field) ? [[name, resources[name]]] : [],
  );
  return {
    ...(changed('min', 'max', 'amount') && { count, minCount }),
    ...(changed(...FILTERS) && { where }),
    ...(changed('affinity') && { together, apart }),
    ...(sizes.length > 0 && { resources: Object.fromEntries(sizes) }),
    ...(changed('amount') && before.resource_type === 'virtual:floatingip' && { resources }),
    ...(changed('required_floatingips') && { items: null }),
  };
}

function filtersOf({ where = '' }: Reservation, terms: Terms): Partial<BlazarWording> {
  const { hypervisor_properties, resource_properties } = { ...NO_FILTERS, ...terms };
  return { where, hypervisorProperties: hypervisor_properties, resourceProperties: resource_properties };
}

/** Translates the changes to one reservation of a lease. `path` is where they are in the request. */
export function reservationUpdate(
  lease: Lease,
  changes: Readonly<Record<string, unknown>>,
  catalog: Catalog,
  path: string,
): Update {
  const stored = lease.reservations.find(({ id }) => id === changes.id);
  if (!stored) throw invalid(`${path}.id`, 'the lease has no such reservation, and none can be added here');
  const before = termsOf(stored, wordingOf(lease, stored));
  if ((changes.resource_type ?? before.resource_type) !== before.resource_type)
    throw invalid(`${path}.resource_type`, `it is ${before.resource_type} for good; book another lease`);
  const merged = { [path]: { ...before, ...changes } };
  const after = validate(z.record(z.string(), reservationRequest), merged, 'body')[
    path
  ] as ReservationRequest;
  const changed: Changed = (...fields) =>
    fields.some((field) => !isSame(Reflect.get(before, field), Reflect.get(after, field)));
  checkFixedFields(after, changed, path);
  if (hasStarted(lease)) checkNothingLost(stored, before, after, changed);
  // Unchanged filters are not checked again. They were valid once, and a property that has gone since is not
  // this request's fault.
  const { spec, wording } = translate(
    changed(...FILTERS) || isSizeless(after) ? after : { ...after, ...NO_FILTERS },
    catalog,
    path,
  );
  const { id } = stored;
  const words = changed(...FILTERS) ? wording : { ...wording, ...filtersOf(stored, before) };
  // The expression of instances with no size gives all their amounts.
  const dropped = Object.keys(stored.resources ?? {}).map((name) => [name, null]);
  const amounts = isSizeless(after) &&
    changed(...FILTERS, ...Object.keys(CLASSES)) && {
      resources: { ...Object.fromEntries(dropped), ...spec.resources },
    };
  return { patch: { id, ...patchOf(before, spec, changed), ...amounts }, wording: { ...words, id } };
}

export const NO_HOSTS = 'Not enough hosts available';
