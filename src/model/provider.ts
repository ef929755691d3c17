import type { Items } from './allocation.ts';
import type { BlazarProvider } from './blazar.ts';
import { plainAmount, type Resources, UNIT } from './values/amounts.ts';
import { type Labels, type Lookup, labelLookup } from './values/selectors.ts';

export const PROVIDER_KINDS = ['host', 'pool'] as const;
export const PROVIDER_STATUSES = ['up', 'draining', 'down', 'unreachable', 'quarantined'] as const;

/** The one class whose units are items even when they are given no names. */
export const GPU = 'gpu';

export const DEFAULT_CONFIRM_WITHIN_SECONDS = 300;
export const DEFAULT_DOWN_GRACE_SECONDS = 300;

export interface NumaCell {
  readonly cpus: readonly number[];
  readonly memory: number;
}

export type Hardware = Pick<Provider, 'resources' | 'items' | 'numa'>;

/** What a driver has reported of a provider that is down or smaller, without a break since `since`. */
export interface Loss extends Hardware {
  readonly since: number;
  readonly isDown: boolean;
}

export interface FailedLaunch {
  /** The id of the lease or job. */
  readonly holding: string;
  readonly submitter: string;
  readonly isHostFault: boolean;
}

export interface Quarantine {
  readonly since: number;
  readonly pauseSeconds: number;
  /** The end of the pause. It is null once the provider is open to one job. */
  readonly retryAt: number | null;
  /** The id of the job that tries the provider now. */
  readonly trialJob: string | null;
  /** What the driver said of the last failure, and the project whose launch that was. */
  readonly message: string | null;
  readonly project: string;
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
  readonly downGraceSeconds: number;
  /**
   * The losses that are still within their grace, oldest and mildest first. While there are any, the hardware
   * above is what running work still counts on. `asReported` gives what the driver last said.
   */
  readonly losses: readonly Loss[];
  /** The latest launches, if they have all failed. */
  readonly failedLaunches: readonly FailedLaunch[];
  readonly quarantine: Quarantine | null;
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
  const mildest = provider.quarantine ? 'quarantined' : 'up';
  const lesser = isUnreachable ? 'unreachable' : isDraining ? 'draining' : mildest;
  return { ...provider, isDraining, isUnreachable, status: provider.status === 'down' ? 'down' : lesser };
}

/** Whether a provider is down for the work that it has, which it is not during its grace. */
export function isDown({ status, losses }: Provider): boolean {
  return status === 'down' && losses.length === 0;
}

export function takesLeases({ status, losses }: Provider): boolean {
  return status === 'up' && losses.length === 0;
}

/** Whether a provider's grace and quarantine let a job start. After its pause, a quarantine lets one through. */
export function isFitForJob({ losses, quarantine }: Provider): boolean {
  return (
    losses.length === 0 && (!quarantine || (quarantine.retryAt === null && quarantine.trialJob === null))
  );
}

export function takesJobs(provider: Provider): boolean {
  return (provider.status === 'up' || provider.status === 'quarantined') && isFitForJob(provider);
}

export function hardwareOf({ resources, items, numa }: Hardware): Hardware {
  return { resources, items, numa };
}

/** Returns a provider with the hardware that was last reported, which may be less than it keeps during a grace. */
export function asReported(provider: Provider): Provider {
  const latest = provider.losses.at(-1);
  return latest ? { ...provider, ...hardwareOf(latest) } : provider;
}

/** Returns when a loss takes effect. One second is added, because the second of the report was partly over. */
export function graceEndOf({ downGraceSeconds }: Provider, { since }: Loss): number {
  return since + downGraceSeconds + 1;
}

/** Describes the grace that a provider is in, if any. `until` is when the first of its losses takes effect. */
export function graceOf(provider: Provider): { since: number; until: number; reason: string } | null {
  const [first] = provider.losses;
  if (!first) return null;
  const reason = `its driver reports it ${provider.status === 'down' ? 'down' : 'smaller'}`;
  return { since: first.since, until: graceEndOf(provider, first), reason };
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
