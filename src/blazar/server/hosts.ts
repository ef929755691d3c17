import { z } from 'zod';
import { validate } from '../../api/http/request.ts';
import type { ReadContext } from '../../api/http/route.ts';
import type { BlazarProvider } from '../../model/blazar.ts';
import type { Provider } from '../../model/provider.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { groupBy } from '../../model/values/lists.ts';
import { mergeMap } from '../../model/values/patch.ts';
import { parseSelector } from '../../model/values/selectors.ts';
import { isAssignedOn } from '../../scheduler/access/assignees.ts';
import { canSee, notFound } from '../../scheduler/access/rights.ts';
import { markProperty } from '../../scheduler/commands/blazar.ts';
import { deleteProvider, patchProvider, putProvider } from '../../scheduler/commands/providers/commands.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { derivedId, FIRST_HOST_ID, formatDate, hostIdOf, stamps } from '../translation/dates-and-ids.ts';
import {
  type HostValues,
  hostIdentity,
  hostReply,
  hostSizes,
  hostValues,
  isBuiltIn,
  isSize,
  LABEL_FIELDS,
  propertiesOf,
  resourcesOf,
} from '../translation/hosts.ts';
import { windowReply } from '../translation/leases.ts';
import { hostsById, hostWithId, leasesOn } from './lookups.ts';
import { type BlazarRoute, read, type WriteContext, write } from './route.ts';

function isLabel(key: string): boolean {
  return key !== 'name' && (!isBuiltIn(key) || LABEL_FIELDS.includes(key));
}

function labelsIn(body: HostValues): HostValues {
  return Object.fromEntries(Object.entries(body).filter(([key]) => isLabel(key)));
}

/** A selector reads a class before a label of the same name, so such a property could never be asked for. */
function requireNoClassClash(host: Provider, labels: HostValues): Provider {
  const hidden = Object.keys(labels).find(
    (key) => labels[key] !== null && Object.hasOwn(host.resources, key),
  );
  if (hidden === undefined) return host;
  throw invalid(hidden, `it is a class of ${host.name}'s resources; give the property another name`);
}

function requireLabelsUnused(view: View, host: Provider, labels: HostValues): void {
  const isChanged = (key: string): boolean =>
    Object.hasOwn(labels, key) &&
    Object.hasOwn(host.labels, key) &&
    labels[key]?.toString() !== String(host.labels[key]);
  for (const lease of leasesOn(view, host)) {
    const used = lease.reservations
      .filter(({ allocations }) => allocations.some(({ provider }) => provider === host.name))
      .flatMap(({ where = '' }) => parseSelector(where))
      .find(({ key }) => isChanged(key));
    if (used)
      throw new Refusal(
        'conflict',
        `The lease ${lease.id} chose ${host.name} by ${used.key}; change it once that is over`,
      );
  }
}

function changeHost(
  { draft, caller, body }: WriteContext<HostValues>,
  host: Provider,
  blazar?: BlazarProvider,
): Provider {
  const labels = labelsIn(body);
  const resources = resourcesOf(validate(hostSizes, body, 'body'));
  requireLabelsUnused(draft, host, labels);
  return requireNoClassClash(patchProvider(draft, caller, host.name, { labels, resources, blazar }), labels);
}

/** Lets a host keep the id that it had in Blazar. The id can be set only once. */
function withId(view: View, id: string, stored: Provider | undefined): BlazarProvider | undefined {
  if (stored && hostIdOf(stored) === id) return undefined;
  const holder = hostsById(view).get(id) ?? (stored?.blazar?.hostId === undefined ? undefined : stored);
  if (holder)
    throw new Refusal('conflict', `${holder.name} has the id ${hostIdOf(holder)} for good; leave id out`);
  if (Number(id) >= FIRST_HOST_ID)
    throw invalid('id', `it must be below ${FIRST_HOST_ID}; leave it out to get one`);
  return { ...stored?.blazar, hostId: id };
}

function createHost(writing: WriteContext<HostValues>): Provider {
  const { draft, caller, body } = writing;
  const { name, id } = validate(hostIdentity, body, 'body');
  if (!name && id) return changeHost(writing, hostWithId(draft, id));
  if (!name) throw invalid('name', 'it is required');
  const stored = draft.state.records.providers.get(name);
  if (stored?.kind === 'pool') throw new Refusal('conflict', `${name} is a pool; give the host another name`);
  const blazar = id ? withId(draft, id, stored) : undefined;
  if (stored) return changeHost(writing, stored, blazar);
  const resources = resourcesOf(validate(hostSizes, body, 'body'));
  const labels = mergeMap({}, labelsIn(body));
  return requireNoClassClash(putProvider(draft, caller, { name, resources, labels, blazar }).record, labels);
}

function updateHost(writing: WriteContext<HostValues>): Provider {
  const host = hostWithId(writing.draft, writing.key);
  const keys = Object.keys(writing.body);
  const fixed = keys.find((key) => !isLabel(key) && !isSize(key));
  if (keys.length === 0) throw invalid('body', 'it is empty; give the properties to change');
  if (fixed !== undefined) throw invalid(fixed, 'it cannot be changed here; leave it out');
  return changeHost(writing, host);
}

function isPrivateProperty({ state }: View, name: string): boolean {
  return state.records.properties.get(name)?.isPrivate ?? false;
}

/** Only an administrator is shown a host's private properties. */
function shownHost({ view, caller }: ReadContext<unknown>, host: Provider): object {
  if (caller.admin) return hostReply(host);
  const labels = Object.entries(host.labels).filter(([name]) => !isPrivateProperty(view, name));
  return hostReply({ ...host, labels: Object.fromEntries(labels) });
}

export const hostRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarHosts',
    at: 'GET /os-hosts',
    role: 'reader',
    look: (reading) => ({
      hosts: Array.from(hostsById(reading.view).values(), (host) => shownHost(reading, host)),
    }),
  }),
  write({
    id: 'createBlazarHost',
    at: 'POST /os-hosts',
    role: 'admin',
    body: hostValues,
    decide: (writing) => ({ host: hostReply(createHost(writing)) }),
  }),
  read({
    id: 'getBlazarHost',
    at: 'GET /os-hosts/{id}',
    role: 'reader',
    look: (reading) => ({ host: shownHost(reading, hostWithId(reading.view, reading.key)) }),
  }),
  write({
    id: 'updateBlazarHost',
    at: 'PUT /os-hosts/{id}',
    role: 'admin',
    body: hostValues,
    decide: (writing) => ({ host: hostReply(updateHost(writing)) }),
  }),
  write({
    id: 'deleteBlazarHost',
    at: 'DELETE /os-hosts/{id}',
    role: 'admin',
    decide({ draft, caller, key }) {
      deleteProvider(draft, caller, hostWithId(draft, key).name);
      return null;
    },
  }),
];

interface Filters {
  readonly lease_id?: string | undefined;
  readonly reservation_id?: string | undefined;
}

/**
 * Lists the reservations on a host, with one entry for each copy. Another project's show only their times. The
 * clients need ids to tell entries apart, so those get stand-ins, which differ from host to host.
 */
function allocationReply({ view, caller, query }: ReadContext<Filters>, host: Provider): object {
  const reservations = leasesOn(view, host)
    .filter(({ blazar }) => !blazar?.isDeleted)
    .flatMap((lease) => {
      const isKnown = canSee(caller, lease) || isAssignedOn(caller, lease, host.name);
      const shown = (id: string): string => (isKnown ? id : derivedId('hidden', id, host.name));
      return lease.reservations.flatMap(({ id, allocations }) => {
        const copies = allocations.filter(({ provider }) => provider === host.name).length;
        if (copies === 0) return [];
        const entry = { id: shown(id), lease_id: shown(lease.id), ...windowReply(lease) };
        return Array.from({ length: copies }, () => entry);
      });
    })
    .filter(
      ({ id, lease_id }) => id === (query.reservation_id ?? id) && lease_id === (query.lease_id ?? lease_id),
    );
  return { resource_id: hostIdOf(host), reservations };
}

export const allocationRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarAllocations',
    at: 'GET /os-hosts/allocations',
    role: 'reader',
    look: (reading) => ({
      allocations: [...hostsById(reading.view).values()].map((host) => allocationReply(reading, host)),
    }),
  }),
  read({
    id: 'getBlazarAllocation',
    at: 'GET /os-hosts/{id}/allocation',
    role: 'reader',
    look: (reading) => ({ allocation: allocationReply(reading, hostWithId(reading.view, reading.key)) }),
  }),
];

function isOn(flag: string | undefined): boolean {
  return flag !== undefined && !/^(?:false|0|no|off)$/i.test(flag);
}

/** Returns the distinct values of each property that some host has. */
function valuesByProperty(view: View): Map<string, string[]> {
  const groups = groupBy([...hostsById(view).values()].flatMap(propertiesOf), ([name]) => name);
  return new Map(
    Array.from(groups, ([name, pairs]) => [name, [...new Set(pairs.map(([, value]) => value))]]),
  );
}

export const propertyRoutes: readonly BlazarRoute[] = [
  read({
    id: 'listBlazarProperties',
    at: 'GET /os-hosts/properties',
    role: 'reader',
    look: ({ view, caller, query }) => ({
      resource_properties: [...valuesByProperty(view)].flatMap(([property, values]) => {
        const isPrivate = isPrivateProperty(view, property);
        if (isPrivate && !(caller.admin && isOn(query.all))) return [];
        return { property, ...(isOn(query.detail) && { private: isPrivate, values }) };
      }),
    }),
  }),
  write({
    id: 'updateBlazarProperty',
    at: 'PATCH /os-hosts/properties/{name}',
    role: 'admin',
    body: z.object({ private: z.boolean() }),
    decide({ draft, caller, key, body }) {
      if (!valuesByProperty(draft).has(key)) throw notFound('property', key);
      const { isPrivate, createdAt, updatedAt } = markProperty(draft, caller, key, body.private);
      return {
        resource_property: {
          id: derivedId('property', key),
          resource_type: 'physical:host',
          property_name: key,
          private: isPrivate,
          ...stamps(createdAt, updatedAt, formatDate),
        },
      };
    },
  }),
];
