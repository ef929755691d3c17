/** Changes to a map. A null value removes its key. */
export type MapPatch<T> = Readonly<Record<string, T | null>>;

/** Changes to a record. A field that is undefined stays as it is. */
export type Fields<T> = { readonly [K in keyof T]?: T[K] | undefined };

/**
 * Returns a map with a patch applied. A null patch empties the map, and an undefined one changes nothing.
 *
 * @example
 * mergeMap({ a: 1, b: 2 }, { b: null, c: 3 }); // { a: 1, c: 3 }
 */
export function mergeMap<T>(
  map: Readonly<Record<string, T>>,
  patch: MapPatch<T> | null | undefined,
): Readonly<Record<string, T>> {
  if (patch === undefined) return map;
  if (patch === null) return {};
  const entries = Object.entries({ ...map, ...patch });
  return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== null));
}

/**
 * Returns a record with those of `fields` that are defined.
 *
 * @example
 * withFields({ name: 'a', size: 1 }, { name: undefined, size: 2 }); // { name: 'a', size: 2 }
 */
export function withFields<T extends object>(record: T, fields: Fields<NoInfer<T>>): T {
  return {
    ...record,
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
  };
}

/** Whether two JSON values are the same, whatever the order of their keys. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  // Plain loops allocate nothing, which counts when a plan compares thousands of allocations.
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let index = 0; index < a.length || index < b.length; index++)
      if (!isSame(a[index], b[index])) return false;
    return true;
  }
  const [left, right] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const key in left) if (!isSame(left[key], right[key])) return false;
  for (const key in right) if (!Object.hasOwn(left, key) && right[key] !== undefined) return false;
  return true;
}

/** Returns a value as it is after a trip through the database, which drops the fields that are undefined. */
export function asStored<T extends object>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
