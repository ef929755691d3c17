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

export interface Provider {
  readonly name: string;
  readonly version: number;
  /** The sequence number of the change that created it. */
  readonly serial: number;
  readonly createdAt: number;
  /** When an administrator or its driver last changed it. */
  readonly updatedAt: number | null;
  readonly kind: (typeof PROVIDER_KINDS)[number];
  readonly status: (typeof PROVIDER_STATUSES)[number];
  readonly resources: Resources;
  readonly labels: Labels;
  readonly cleaningSeconds: number;
  readonly reclaimMarginSeconds: number;
  /** The names that were given. `itemsOf` adds those of unnamed GPUs. */
  readonly items: Items;
  readonly downItems: Items;
  readonly numa: readonly NumaCell[];
  /** For a pool, a selector of the hosts that reach it; null for all. */
  readonly attachedTo: string | null;
  /** The project that comes first on it. */
  readonly owner: string | null;
  /** Other projects may lease an owned provider for windows that end within this long of now. */
  readonly openWithinSeconds: number;
  /** The name of the driver that enforces it. */
  readonly driver: string | null;
  readonly confirmWithinSeconds: number;
  /** The keys of the labels that its driver set, and may change. */
  readonly driverLabels: readonly string[];
  /** These two outlast a graver `status`, which shows only the gravest. */
  readonly isDraining: boolean;
  readonly isUnreachable: boolean;
  readonly blazar: BlazarProvider | null;
}

/** The provider with its status worked out again. It is down if it says so. */
export function withStatusFlags(
  provider: Provider,
  flags: Partial<Pick<Provider, 'isDraining' | 'isUnreachable'>>,
): Provider {
  const { isDraining = provider.isDraining, isUnreachable = provider.isUnreachable } = flags;
  const lesser = isUnreachable ? 'unreachable' : isDraining ? 'draining' : 'up';
  return { ...provider, isDraining, isUnreachable, status: provider.status === 'down' ? 'down' : lesser };
}

/** Every item of a provider, working or not. */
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

/** The latest end of a window for which a project may lease a provider. */
export function openUntil({ owner, openWithinSeconds }: Provider, project: string, now: number): number {
  return owner === null || owner === project ? Infinity : now + openWithinSeconds;
}

/** A window in which some providers take no lease and no job. It is removed when it ends. */
export interface Maintenance {
  readonly id: string;
  readonly version: number;
  readonly name: string | null;
  readonly where: string;
  /** Those that matched `where` when it was made. */
  readonly providers: readonly string[];
  readonly start: number;
  readonly end: number;
}

/** Why a provider takes no copy, in the order in which they are tried. */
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
