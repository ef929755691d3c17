import type { Provider } from '../model/provider.ts';
import { plainResources } from '../model/values/amounts.ts';
import type { Fields, MapPatch } from '../model/values/patch.ts';
import type { LabelValue } from '../model/values/selectors.ts';

export type Settings = Fields<
  Pick<
    Provider,
    | 'kind'
    | 'status'
    | 'cleaningSeconds'
    | 'reclaimMarginSeconds'
    | 'numa'
    | 'attachedTo'
    | 'owner'
    | 'openWithinSeconds'
    | 'driver'
    | 'confirmWithinSeconds'
  >
>;

/** What a file says of one provider. Null says "none"; what is left out, the file does not speak of. */
export interface Entry extends Settings {
  readonly name: string;
  /** In integer form. */
  readonly resources: MapPatch<number>;
  readonly labels: MapPatch<LabelValue>;
  readonly items: MapPatch<readonly string[]>;
  readonly downItems: MapPatch<readonly string[]>;
}

export interface Totals {
  readonly hosts: number;
  readonly pools: number;
  /** Plain numbers, as in the API's replies. */
  readonly resources: Readonly<Record<string, number>>;
}

export function totalsOf(entries: readonly Entry[]): Totals {
  const sums = new Map<string, number>();
  for (const { resources } of entries) {
    for (const [key, amount] of Object.entries(resources))
      sums.set(key, (sums.get(key) ?? 0) + (amount ?? 0));
  }
  const pools = entries.filter(({ kind }) => kind === 'pool').length;
  return { hosts: entries.length - pools, pools, resources: plainResources(Object.fromEntries(sums)) };
}
