import { isSame } from '../../../model/values/patch.ts';
import { modelLabel, naming } from '../../find/stock.ts';
import { amountIn, inClassOrder } from '../../format/amounts.ts';
import { writeSelector } from '../../format/selector.ts';
import { client } from '../../state/client.ts';
import type { Row } from '../geometry/pieces.ts';

/**
 * Selects the hosts of the same size and model as these, which run work in the same way. Undefined if these
 * differ among themselves, or no other is like them.
 */
export async function likenessOf(
  rows: readonly [Row, ...Row[]],
  signal: AbortSignal,
): Promise<string | undefined> {
  const [{ kind, resources }] = rows;
  const named = naming(rows.map(({ name }) => name));
  if (!named || kind !== 'host' || rows.some((row) => !isSame(row.resources, resources))) return undefined;
  const own = await client.labels({ where: named }, { signal });
  const labels = own.labels.filter((label) => label === modelLabel(own) || label.key === 'runs');
  if (labels.some(({ distinct, hosts }) => distinct > 1 || hosts < rows.length)) return undefined;
  const traits = [
    ...labels.map(({ key, values }) => ({ key, values: values.map(({ value }) => value) })),
    ...inClassOrder(Object.keys(resources)).map((key) => ({
      key,
      values: [String(amountIn(resources, key))],
    })),
  ];
  const where = writeSelector(traits.map((trait) => ({ ...trait, operator: 'in' })));
  return where && (await client.labels({ where }, { signal })).hosts > rows.length ? where : undefined;
}
