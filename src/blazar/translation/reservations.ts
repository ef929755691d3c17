import type { BlazarWording } from '../../model/blazar.ts';
import { itemNamesOf } from '../../model/provider.ts';
import { invalid, ParseError, Refusal } from '../../model/refusal.ts';
import type { Reservation, ReservationSpec } from '../../model/reservation.ts';
import { parseAmount, type Resources, UNIT } from '../../model/values/amounts.ts';
import { parseSelector, quoteValue } from '../../model/values/selectors.ts';
import { expressionOf, type HostNamer, parseExpression, selectorOf } from './expressions.ts';
import { type Flavor, flavorText } from './flavors.ts';
import { isBuiltIn, resourcesOf, sizeIn } from './hosts.ts';
import type { ReservationRequest } from './requests.ts';

/** The class of floating IPs. A network is the pool of its name. */
export const IP = 'ip';

/** What a translation needs to know of the site. */
export interface Catalog {
  readonly flavors: readonly Flavor[];
  readonly nameOfHost: HostNamer;
  readonly hasProperty: (name: string) => boolean;
}

interface Translation {
  readonly spec: ReservationSpec;
  readonly wording: Omit<BlazarWording, 'id'>;
}

type Request<Type> = Extract<ReservationRequest, { resource_type: Type }>;

/** A reservation as a Blazar client would ask for it. A flavor shows as the instances that it stands for. */
export type Terms = Exclude<ReservationRequest, Request<'flavor:instance'>>;

const DEFAULT_WORDING = {
  hypervisorProperties: '',
  resourceProperties: '',
  beforeEnd: 'default',
  isFlavor: false,
};

function readAt<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ParseError ? invalid(path, error.message) : error;
  }
}

function whereOf(expressions: Readonly<Record<string, string>>, catalog: Catalog, path: string): string {
  const selectors = Object.entries(expressions).map(([field, text]) =>
    readAt(`${path}.${field}`, () => {
      const comparisons = parseExpression(text);
      const unknown = comparisons.find(({ field }) => !isBuiltIn(field) && !catalog.hasProperty(field));
      if (unknown) throw new ParseError(`no host has the property ${unknown.field}; check its spelling`);
      return selectorOf(comparisons, catalog.nameOfHost);
    }),
  );
  const where = selectors.filter(Boolean).join(',');
  readAt(path, () => parseSelector(where));
  return where;
}

function translateHosts(request: Request<'physical:host'>, catalog: Catalog, path: string): Translation {
  const { min, max, hypervisor_properties, resource_properties, before_end } = request;
  if (max < min) throw invalid(`${path}.max`, `it is below min, ${min}; raise it`);
  const where = whereOf({ hypervisor_properties, resource_properties }, catalog, path);
  return {
    spec: { count: max, ...(min < max && { minCount: min }), ...(where && { where }) },
    wording: {
      where,
      hypervisorProperties: hypervisor_properties,
      resourceProperties: resource_properties,
      beforeEnd: before_end,
      isFlavor: false,
    },
  };
}

/** Whether a request is for instances with no size, which take what their expression names instead. */
export function isSizeless(request: ReservationRequest): boolean {
  return 'vcpus' in request && request.vcpus + request.memory_mb + request.disk_gb === 0;
}

/**
 * Reads `[">=", "$storage", "20Gi"]` as 20 GiB of storage. Heat knows only hosts and instances, so this is how a
 * stack leases addresses and storage.
 */
function amountsIn(expression: string, path: string): Resources {
  const amounts = readAt(`${path}.resource_properties`, () =>
    parseExpression(expression)
      .filter(({ operator, field }) => operator === '>=' && !isBuiltIn(field))
      .map(({ field, value }) => [field, parseAmount(field, value)] as const),
  ).filter(([, amount]) => amount > 0);
  if (amounts.length > 0) return Object.fromEntries(amounts);
  throw invalid(
    path,
    'it asks for nothing; raise vcpus, memory_mb or disk_gb, or name a class as in [">=", "$storage", "20Gi"]',
  );
}

function translateInstances(
  request: Request<'virtual:instance'>,
  catalog: Catalog,
  path: string,
): Translation {
  const { vcpus, memory_mb, disk_gb, amount, affinity, resource_properties } = request;
  const resources = isSizeless(request)
    ? amountsIn(resource_properties, path)
    : resourcesOf({ vcpus, memory_mb, local_gb: disk_gb });
  const where = whereOf({ resource_properties }, catalog, path);
  return {
    spec: {
      count: amount,
      resources,
      ...(affinity !== null && { [affinity ? 'together' : 'apart']: 'host' }),
      ...(where && { where }),
    },
    wording: { ...DEFAULT_WORDING, where, resourceProperties: resource_properties },
  };
}

function translateFlavor(
  request: Request<'flavor:instance'>,
  { flavors }: Catalog,
  path: string,
): Translation {
  const { flavor_id, amount, affinity } = request;
  if (affinity !== null)
    throw new Refusal('conflict', 'A flavor:instance reservation takes no affinity; use virtual:instance');
  const flavor = flavors.find(({ id }) => id === flavor_id) ?? flavors.find(({ name }) => name === flavor_id);
  if (!flavor) {
    const names = flavors.map(({ name }) => name).join(', ');
    const remedy = names ? `use one of ${names}` : 'an administrator lists them in LEASEHOLD_BLAZAR_FLAVORS';
    throw invalid(`${path}.flavor_id`, `there is no flavor ${JSON.stringify(flavor_id)}; ${remedy}`);
  }
  const { resources, where } = flavor;
  return {
    spec: { count: amount, resources, ...(where && { where }) },
    wording: { ...DEFAULT_WORDING, where, resourceProperties: flavorText(flavor), isFlavor: true },
  };
}

function translateAddresses(request: Request<'virtual:floatingip'>, path: string): Translation {
  const { network_id, amount, required_floatingips: required } = request;
  if (required.length > amount)
    throw invalid(`${path}.required_floatingips`, `it names more than amount, ${amount}; raise that`);
  const where = `name=${quoteValue(network_id)}`;
  const items = required.length > 0 && { items: { [IP]: required } };
  return {
    spec: { count: amount, resources: { [IP]: UNIT }, where, ...items },
    wording: { ...DEFAULT_WORDING, where },
  };
}

/** Converts a Blazar reservation to Leasehold's terms. `path` is where it is in the request. */
export function translate(request: ReservationRequest, catalog: Catalog, path: string): Translation {
  if (request.resource_type === 'physical:host') return translateHosts(request, catalog, path);
  if (request.resource_type === 'virtual:instance') return translateInstances(request, catalog, path);
  if (request.resource_type === 'flavor:instance') return translateFlavor(request, catalog, path);
  return translateAddresses(request, path);
}

export function isForAddresses({ resources = {} }: ReservationSpec): boolean {
  return Object.keys(resources).join() === IP;
}

/**
 * Converts any reservation to the nearest of Blazar's types. It uses the stored `wording` while that is still
 * up to date.
 */
export function termsOf(reservation: Reservation, wording: BlazarWording | undefined): Terms {
  const { count, minCount = count, resources, where = '', together, apart } = reservation;
  const worded = wording?.where === where ? wording : undefined;
  const resource_properties = worded?.resourceProperties ?? expressionOf(where);
  if (!resources) {
    return {
      resource_type: 'physical:host',
      min: minCount,
      max: count,
      hypervisor_properties: worded?.hypervisorProperties ?? '',
      resource_properties,
      before_end: (wording?.beforeEnd ?? 'default') as Request<'physical:host'>['before_end'],
    };
  }
  if (isForAddresses(reservation)) {
    return {
      resource_type: 'virtual:floatingip',
      network_id: reservation.allocations[0]?.provider ?? '',
      amount: Math.ceil((count * (resources[IP] as number)) / UNIT),
      required_floatingips: [...itemNamesOf(reservation.items, IP)],
    };
  }
  return {
    resource_type: 'virtual:instance',
    vcpus: sizeIn(resources, 'vcpus', Math.ceil),
    memory_mb: sizeIn(resources, 'memory_mb', Math.ceil),
    disk_gb: sizeIn(resources, 'local_gb', Math.ceil),
    amount: count,
    affinity: together === 'host' ? true : apart === 'host' ? false : null,
    resource_properties,
  };
}
