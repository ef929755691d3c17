import { GPU } from '../../model/provider.ts';
import { className } from '../../model/wire/names.ts';

/** `name[:type][:no_consume][:count]`, where a count's suffix is a power of 1,024. */
const ITEM =
  /^([\w-]+)(?::(?!no_consume(?::|$))(?![\d.]+[kmgtp]?$)([a-z\d][\w.+-]*))?(:no_consume)?(?::(\d{1,15})([kmgtp])?)?$/i;
/** Which sockets it is near: `gpu:8(S:0-1)`. */
const AFFINITY = /\([^()]*\)/g;
/** These divide GPUs that are counted already. */
const GPU_SHARES = ['mps', 'shard'];

interface Gres {
  readonly counts: ReadonlyMap<string, number>;
  readonly gpuTypes: readonly string[];
}

/** Reads a node's generic resources, or gives null. Only GPUs and the names in `declared` may go without a count, which is then 1. */
export function readGres(text: string, declared: ReadonlySet<string>): Gres | null {
  const counts = new Map<string, number>();
  const gpuTypes = new Set<string>();
  for (const item of text.replace(AFFINITY, '').split(',').filter(Boolean)) {
    const [, word = '', type, isUnlimited, digits, suffix] = ITEM.exec(item) ?? [];
    const name = word.toLowerCase();
    if (!className.safeParse(name).success || name === 'cpu' || name === 'memory') return null;
    if (isUnlimited || GPU_SHARES.includes(name)) continue;
    if (digits === undefined && name !== GPU && !declared.has(name)) return null;
    const count = Number(digits ?? 1) * 1024 ** ' kmgtp'.indexOf(suffix?.toLowerCase() ?? ' ');
    if (count > 0) counts.set(name, (counts.get(name) ?? 0) + count);
    if (count > 0 && name === GPU && type) gpuTypes.add(type);
  }
  return { counts, gpuTypes: [...gpuTypes].sort() };
}
