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

export function firstDuplicate<T>(items: readonly T[]): T | undefined {
  const seen = new Set<T>();
  return items.find((item) => seen.size === seen.add(item).size);
}

/** Orders two lists of one length by the first place where they differ. */
export function compareScores(a: readonly number[], b: readonly number[]): number {
  for (let at = 0; at < a.length; at++)
    if (a[at] !== b[at]) return (a[at] as number) < (b[at] as number) ? -1 : 1;
  return 0;
}

/** Returns a sorted copy, lowest score first. Each item is scored once, and ties keep their order. */
export function sortedBy<T>(items: Iterable<T>, scoreOf: (item: T) => readonly number[]): T[] {
  return Array.from(items, (item) => ({ item, score: scoreOf(item) }))
    .sort((a, b) => compareScores(a.score, b.score))
    .map(({ item }) => item);
}

const NUMBER_WIDTH = 20;

/**
 * Returns a key that sorts numbers in text by value, so that `r2` comes before `r10`. Different texts get
 * different keys.
 */
export function naturalSortKey(text: string): string {
  return `${text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(NUMBER_WIDTH, '0'))}\0${text}`;
}

export function compareNaturally(a: string, b: string): number {
  return a === b ? 0 : naturalSortKey(a) < naturalSortKey(b) ? -1 : 1;
}

/** Returns the element at an index that must exist. A missing element is a bug, so it throws. */
export function elementAt<T>(list: ArrayLike<T>, index: number): T {
  const element = list[index];
  if (element === undefined) throw new Error(`A list of ${list.length} has no element ${index}`);
  return element;
}

/** Returns the value of a key that must exist. A missing key is a bug, so it throws. */
export function valueAt<T>(map: ReadonlyMap<string, T>, key: string): T {
  const value = map.get(key);
  if (value === undefined) throw new Error(`A map has no entry for ${key}`);
  return value;
}
