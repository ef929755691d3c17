import {
  DEFAULT_CONFIRM_WITHIN_SECONDS,
  DEFAULT_DOWN_GRACE_SECONDS,
  GPU,
  itemNamesOf,
} from '../model/provider.ts';
import { isoDuration } from '../model/time/durations.ts';
import { isByteClass, plainAmount } from '../model/values/amounts.ts';
import { groupBy } from '../model/values/lists.ts';
import { type MapPatch, mergeMap, withFields } from '../model/values/patch.ts';
import type { NamedProviderRequest, ProviderReply } from '../model/wire/providers.ts';
import type { Entry } from './entry.ts';

type ProviderFields = Omit<ProviderReply, 'version' | 'owned' | 'grace' | 'quarantine'>;

/** A field that an import changes, by its path in the API: `status`, `resources.cpu`, `labels.rack`. */
export interface Difference {
  readonly field: string;
  readonly from: string | number | boolean | null;
  readonly to: string | number | boolean | null;
}

export interface Plan {
  readonly created: readonly string[];
  readonly changed: readonly { readonly name: string; readonly differences: readonly Difference[] }[];
  readonly unchanged: readonly string[];
  /** The providers that are on the server but not in the file. An import removes nothing. */
  readonly unlisted: readonly string[];
  /** The names in the file that differ from a stored provider's only in letter case, and so stand for it. */
  readonly respelled: readonly { readonly name: string; readonly stored: string }[];
}

const BLANK: Omit<ProviderFields, 'name'> = {
  kind: 'host',
  status: 'up',
  resources: {},
  labels: {},
  cleaningTime: isoDuration(0),
  reclaimMargin: isoDuration(0),
  items: {},
  downItems: {},
  numa: [],
  attachedTo: null,
  owner: null,
  openWithin: isoDuration(0),
  driver: null,
  confirmWithin: isoDuration(DEFAULT_CONFIRM_WITHIN_SECONDS),
  downGrace: isoDuration(DEFAULT_DOWN_GRACE_SECONDS),
};

function mapValues<T, U>(
  map: Readonly<Record<string, T>>,
  change: (key: string, value: T) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(key, value)]));
}

/**
 * Returns the labels that differ from the stored ones. A table has only text, so a stored label with the same
 * spelling keeps its type.
 */
function newLabels(
  entry: Entry,
  stored: ProviderFields['labels'],
): MapPatch<ProviderFields['labels'][string]> {
  const isStored = ([key, value]: [string, unknown]): boolean =>
    Object.hasOwn(stored, key) && String(stored[key]) === value;
  return Object.fromEntries(Object.entries(entry.labels).filter((label) => !isStored(label)));
}

/**
 * Removes the item names of classes that the provider no longer has, and the down marks of items that it no
 * longer has.
 */
function withoutLostItems(provider: ProviderFields, entry: Entry): ProviderFields {
  const { resources } = provider;
  const items = Object.fromEntries(
    Object.entries(provider.items).filter(([key]) => Object.hasOwn(resources, key)),
  );
  const downItems = Object.entries(provider.downItems).map(([key, names]) => {
    const isNumbered = key === GPU && !Object.hasOwn(items, GPU);
    const known = new Set(itemNamesOf(items, key));
    const isThere = (name: string): boolean =>
      isNumbered ? Number(name) < (resources[GPU] ?? 0) : known.has(name);
    return [key, Object.hasOwn(entry.downItems, key) ? names : names.filter(isThere)] as const;
  });
  return {
    ...provider,
    items,
    downItems: Object.fromEntries(downItems.filter(([, names]) => names.length > 0)),
  };
}

function durationOf(seconds: number | undefined): string | undefined {
  return seconds === undefined ? undefined : isoDuration(seconds);
}

/**
 * Returns a provider as it is after an import: the stored provider, with the fields that the file gives
 * replaced.
 */
export function applyEntry(entry: Entry, stored?: ProviderReply): ProviderFields {
  const {
    version: _,
    owned: __,
    grace: _grace,
    quarantine: _quarantine,
    ...before
  } = stored ?? { name: entry.name, ...BLANK, version: 0, owned: false, grace: null, quarantine: null };
  const amounts = mapValues(entry.resources, (key, amount) => amount && plainAmount(key, amount));
  const wanted = withFields<ProviderFields>(before, {
    kind: entry.kind,
    // Only the scheduler makes a provider unreachable or quarantined, so a listing cannot bring that along.
    status: entry.status === 'unreachable' || entry.status === 'quarantined' ? undefined : entry.status,
    resources: mergeMap(before.resources, amounts),
    labels: mergeMap(before.labels, newLabels(entry, before.labels)),
    cleaningTime: durationOf(entry.cleaningSeconds),
    reclaimMargin: durationOf(entry.reclaimMarginSeconds),
    items: mergeMap(before.items, entry.items),
    downItems: mergeMap(before.downItems, entry.downItems),
    numa: entry.numa,
    attachedTo: entry.attachedTo,
    owner: entry.owner,
    openWithin: durationOf(entry.openWithinSeconds),
    driver: entry.driver,
    confirmWithin: durationOf(entry.confirmWithinSeconds),
    downGrace: durationOf(entry.downGraceSeconds),
  });
  return withoutLostItems(wanted, entry);
}

function fieldsOf(provider: ProviderFields): Map<string, Difference['to']> {
  const { kind, status, cleaningTime, reclaimMargin, attachedTo, owner = null, openWithin } = provider;
  const numa = provider.numa.length > 0 ? JSON.stringify(provider.numa, ['cpus', 'memory']) : null;
  const keyed = (['resources', 'labels', 'items', 'downItems'] as const).flatMap((field) =>
    Object.entries(provider[field]).map(
      ([key, value]) => [`${field}.${key}`, Array.isArray(value) ? JSON.stringify(value) : value] as const,
    ),
  );
  return new Map([
    ...Object.entries({ kind, status, cleaningTime, reclaimMargin, numa, attachedTo, owner, openWithin }),
    ...Object.entries({
      driver: provider.driver,
      confirmWithin: provider.confirmWithin,
      downGrace: provider.downGrace,
    }),
    ...keyed,
  ]);
}

function differencesBetween(stored: ProviderFields, wanted: ProviderFields): Difference[] {
  const [before, after] = [fieldsOf(stored), fieldsOf(wanted)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, from: before.get(field) ?? null, to: after.get(field) ?? null }))
    .filter(({ from, to }) => from !== to);
}

/**
 * Builds the request for one provider. Bytes get a unit, because the API takes a small bare number for a
 * forgotten unit.
 */
function toRequest(provider: ProviderFields, ifVersion: number): NamedProviderRequest {
  const resources = mapValues(provider.resources, (key, amount) =>
    isByteClass(key) ? `${amount}B` : amount,
  );
  const numa = provider.numa.map(({ cpus, memory }) => ({ cpus, memory: `${memory}B` }));
  return { ...provider, resources, numa, ifVersion };
}

/**
 * Returns what an import would change, and the items of the `PUT /providers` that does it. That request fails
 * if a provider has changed in the meantime.
 */
export function planImport(
  entries: readonly Entry[],
  providers: readonly ProviderReply[],
): { readonly plan: Plan; readonly items: NamedProviderRequest[] } {
  const storedByName = new Map(providers.map((provider) => [provider.name, provider]));
  const twins = groupBy(providers, ({ name }) => name.toLowerCase());
  const steps = entries.map((entry) => {
    // If several stored names match, none is chosen, and the server refuses the new one.
    const [twin, another] = twins.get(entry.name.toLowerCase()) ?? [];
    const stored = storedByName.get(entry.name) ?? (another ? undefined : twin);
    const wanted = applyEntry(entry, stored);
    return {
      name: wanted.name,
      given: entry.name,
      wanted,
      differences: stored && differencesBetween(stored, wanted),
    };
  });
  const listed = new Set(steps.map(({ name }) => name));
  const plan: Plan = {
    created: steps.filter(({ differences }) => !differences).map(({ name }) => name),
    changed: steps.flatMap(({ name, differences }) => (differences?.length ? [{ name, differences }] : [])),
    unchanged: steps.filter(({ differences }) => differences?.length === 0).map(({ name }) => name),
    unlisted: providers.map(({ name }) => name).filter((name) => !listed.has(name)),
    respelled: steps.flatMap(({ name, given }) => (name === given ? [] : { name: given, stored: name })),
  };
  const writes = steps.filter(({ differences }) => differences?.length !== 0);
  return {
    plan,
    items: writes.map(({ name, wanted }) => toRequest(wanted, storedByName.get(name)?.version ?? 0)),
  };
}
