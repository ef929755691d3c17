import type { Totals } from '../../../importers/entry.ts';
import { amountsText } from '../../format/amounts.ts';
import { counted } from '../../format/words.ts';

/** `16 hosts and 1 pool, with 128 GPUs, 8 TiB memory`. */
export function inventoryText({ hosts, pools, resources }: Totals): string {
  const kinds = [hosts > 0 && counted(hosts, 'host'), pools > 0 && counted(pools, 'pool')].filter(Boolean);
  return [kinds.join(' and '), amountsText(resources)].filter(Boolean).join(', with ');
}
