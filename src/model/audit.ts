import { KINDS, type Kind } from './change.ts';

/** Leasehold makes these records as a consequence of other changes, and no route lists them. */
const INTERNAL_KINDS = ['cleanings', 'stints'] as const satisfies readonly Kind[];

/** Each setting of the site is a collection of its own in the audit, with the key `site`. */
export const AUDITED_SETTINGS = ['rates', 'limits'] as const;

export type AuditedSetting = (typeof AUDITED_SETTINGS)[number];
export type AuditedKind = Exclude<Kind, 'settings' | (typeof INTERNAL_KINDS)[number]>;
export type Collection = AuditedKind | AuditedSetting | 'uploads';

export function isAuditedKind(kind: Kind): kind is AuditedKind {
  return kind !== 'settings' && !INTERNAL_KINDS.some((internal) => internal === kind);
}

export const COLLECTIONS: readonly Collection[] = [
  ...KINDS.filter(isAuditedKind),
  ...AUDITED_SETTINGS,
  'uploads' as const,
].sort();

/** An object as the API showed it at the time. */
export type Snapshot = Readonly<Record<string, unknown>>;

/** One change that a caller made. `before` is null for a new object, and `after` for one that was removed. */
export interface AuditEntry {
  /** An upload is not in the change log. Its entry has the number of the last change before it. */
  readonly seq: number;
  readonly time: number;
  readonly actor: string;
  readonly kind: Collection;
  readonly key: string;
  readonly before: Snapshot | null;
  readonly after: Snapshot | null;
  readonly reason: string | null;
}

/** A value that differs between two snapshots. `path` is dotted, and a value that is absent is undefined. */
interface Difference {
  readonly path: string;
  readonly before: unknown;
  readonly after: unknown;
}

function isNested(value: unknown): value is Snapshot {
  return typeof value === 'object' && value !== null;
}

function differences(path: readonly string[], before: unknown, after: unknown): Difference[] {
  const isResized = Array.isArray(before) && Array.isArray(after) && before.length !== after.length;
  if (!isNested(before) || !isNested(after) || isResized)
    return before === after ? [] : [{ path: path.join('.'), before, after }];
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...next.keys()])]
    .sort()
    .flatMap((name) => differences([...path, name], old.get(name), next.get(name)));
}

/** Lists what a change did to an object that was there both before and after it. */
function differencesIn({ before, after }: Pick<AuditEntry, 'before' | 'after'>): Difference[] {
  return before && after ? differences([], before, after).filter(({ path }) => path !== 'version') : [];
}

/** Says what a change did, in phrases such as `admin: false → true`. */
export function changePhrases(entry: Pick<AuditEntry, 'before' | 'after'>): string[] {
  if (!entry.before || !entry.after) return [entry.after ? 'created' : 'removed'];
  const textOf = (value: unknown): string =>
    typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? 'none');
  const phrases = differencesIn(entry).map(
    ({ path, before, after }) => `${path}: ${textOf(before)} → ${textOf(after)}`,
  );
  // A new status says most about a change, so it comes first.
  const isStatus = (phrase: string): number => Number(phrase.startsWith('status:'));
  return phrases.length > 0
    ? phrases.sort((a, b) => isStatus(b) - isStatus(a))
    : ['a value that is not shown'];
}

/** Returns the name that people gave to an object whose key is an id. */
export function nameIn({ key, before, after }: Pick<AuditEntry, 'key' | 'before' | 'after'>): string | null {
  const name = (after ?? before)?.name;
  return typeof name === 'string' && name !== key ? name : null;
}
