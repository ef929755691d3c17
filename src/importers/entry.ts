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
    | 'downGraceSeconds'
  >
>;

/**
 * What a file says about one provider. Null means "none", and a missing field means that the file does not
 * mention it.
 */
export interface Entry extends Settings {
  readonly name: string;
  /** The amounts in the model's integer form: bytes, or thousandths of a unit. */
  readonly resources: MapPatch<number>;
  readonly labels: MapPatch<LabelValue>;
  readonly items: MapPatch<readonly string[]>;
  readonly downItems: MapPatch<readonly string[]>;
}

export interface Totals {
  readonly hosts: number;
  readonly pools: number;
  /** The amounts as plain numbers, as in the API's replies. */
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
