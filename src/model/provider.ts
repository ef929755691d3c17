import { plainAmount, type Resources } from './amounts.ts';
import { type Labels, type Lookup, labelLookup } from './selectors.ts';

export const PROVIDER_KINDS = ['host', 'pool'] as const;
export const PROVIDER_STATUSES = ['up', 'draining', 'down'] as const;

export interface Provider {
  readonly name: string;
  readonly version: number;
  readonly kind: (typeof PROVIDER_KINDS)[number];
  readonly status: (typeof PROVIDER_STATUSES)[number];
  readonly resources: Resources;
  readonly labels: Labels;
  readonly cleaningSeconds: number;
  readonly reclaimMarginSeconds: number;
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
