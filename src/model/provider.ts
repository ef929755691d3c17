import type { Items } from './allocation.ts';
import type { BlazarProvider } from './blazar.ts';
import { plainAmount, type Resources, UNIT } from './values/amounts.ts';
import { type Labels, type Lookup, labelLookup } from './values/selectors.ts';

export const PROVIDER_KINDS = ['host', 'pool'] as const;
export const PROVIDER_STATUSES = ['up', 'draining', 'down', 'unreachable'] as const;

/** The one class whose units are items even when they are given no names. */
export const GPU = 'gpu';

export const DEFAULT_CONFIRM_WITHIN_SECONDS = 300;

export interface NumaCell {
  readonly cpus: readonly number[];
  readonly memory: number;
}

/** A host, or a pool of something that hosts share, such as storage or addresses. */
export interface Provider {
  readonly name: string;
  readonly version: number;
  /** The sequence number of the change that created the provider. */
  readonly serial: number;
  readonly createdAt: number;
  /** When an administrator or a driver last changed the provider. */
  readonly updatedAt: number | null;
  readonly kind: (typeof PROVIDER_KINDS)[number];
  readonly status: (typeof PROVIDER_STATUSES)[number];
  readonly resources: Resources;
  readonly labels: Labels;
  readonly cleaningSeconds: number;
  readonly reclaimMarginSeconds: number;
  /** The item names that were given. `itemsOf` adds names for unnamed GPUs. */
  readonly items: Items;
  readonly downItems: Items;
  readonly numa: readonly NumaCell[];
  /** For a pool, a selector of the hosts that can reach it. Null means all hosts. */
  readonly attachedTo: string | null;
  /** The project that has priority on the provider. */
  readonly owner: string | null;
  /** Other projects may lease an owned provider for windows that end within this long of now. */
  readonly openWithinSeconds: number;
  /** The name of the driver that enforces grants on the provider. */
  readonly driver: string | null;
  readonly confirmWithinSeconds: number;
  /** The keys of the labels that its driver set, and may change. */
  readonly driverLabels: readonly string[];
  /**
   * `status` shows only the worst condition, so these two flags remember the lesser ones while a worse one
   * lasts.
   */
  readonly isDraining: boolean;
  readonly isUnreachable: boolean;
  readonly blazar: BlazarProvider | null;
}

/**
 * Returns the provider with new flags and the status that follows from them. A provider that is `down` stays
 * down.
 */
export function withStatusFlags(
  provider: Provider,
  flags: Partial<Pick<Provider, 'isDraining' | 'isUnreachable'>>,
): Provider {
  const { isDraining = provider.isDraining, isUnreachable = provider.isUnreachable } = flags;
  const lesser = isUnreachable ? 'unreachable' : isDraining ? 'draining' : 'up';
  return { ...provider, isDraining, isUnreachable, status: provider.status === 'down' ? 'down' : lesser };
}

/** Returns every item of a provider, working or not. */
export function itemsOf({ items, resources }: Pick<Provider, 'items' | 'resources'>): Items {
  const gpus = resources[GPU];
  if (gpus === undefined || Object.hasOwn(items, GPU)) return items;
  return { ...items, [GPU]: Array.from({ length: gpus / UNIT }, (_, index) => String(index)) };
}

export function itemNamesOf(items: Items | undefined, className: string): readonly string[] {
  return items && Object.hasOwn(items, className) ? (items[className] as readonly string[]) : [];
}

/** A selector sees a provider's name, then its classes, then its labels. */
export function providerLookup(provider: Provider): Lookup {
  const label = labelLookup(provider.labels);
  return (key) => {
    if (key === 'name') return provider.name;
    return Object.hasOwn(provider.resources, key)
      ? plainAmount(key, provider.resources[key] as number)
      : label(key);
  };
}

/** Returns the latest end of a window for which a project may lease a provider. */
export function openUntil({ owner, openWithinSeconds }: Provider, project: string, now: number): number {
  return owner === null || owner === project ? Infinity : now + openWithinSeconds;
}

/** A window in which some providers take no lease and no job. The record is removed when the window ends. */
export interface Maintenance {
  readonly id: string;
  readonly version: number;
  readonly name: string | null;
  readonly where: string;
  /** The providers that matched `where` when the window was planned. */
  readonly providers: readonly string[];
  readonly start: number;
  readonly end: number;
}

/** The reasons why a provider cannot take a copy, in the order in which they are checked. */
export const FILTER_NAMES = [
  'selector',
  'kind',
  'status',
  'owner',
  'size',
  'numa',
  'items',
  'maintenance',
  'busy',
  'jobs',
  'reach',
  'together',
  'apart',
  'standby',
] as const;

export type FilterName = (typeof FILTER_NAMES)[number];
