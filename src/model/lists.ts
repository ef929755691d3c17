export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sumBy<T>(items: Iterable<T>, amountOf: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += amountOf(item);
  return sum;
}

export function firstRepeat<T>(items: readonly T[]): T | undefined {
  const seen = new Set<T>();
  return items.find((item) => seen.size === seen.add(item).size);
}

/** Orders two lists of one length by the first place where they differ. */
export function compareScores(a: readonly number[], b: readonly number[]): number {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : (a[index] as number) < (b[index] as number) ? -1 : 1;
}

/** A sorted copy, lowest score first. Each item is scored once, and ties keep their order. */
export function sortedBy<T>(items: Iterable<T>, scoreOf: (item: T) => readonly number[]): T[] {
  return Array.from(items, (item) => ({ item, score: scoreOf(item) }))
    .sort((a, b) => compareScores(a.score, b.score))
    .map(({ item }) => item);
}
