import { Refusal } from '../../model/refusal.ts';

export function notFound(noun: string, key: string): Refusal {
  return new Refusal('not-found', `There is no ${noun} ${JSON.stringify(key)}; list them to see which exist`);
}

/** Holds an `If-Match` against the stored version. */
export function requireVersion(record: { readonly version: number }, expected: number | undefined): void {
  if (expected === undefined || expected === record.version) return;
  throw new Refusal(
    'version-mismatch',
    `It is at version ${record.version}, not ${expected}; read it again and retry`,
  );
}

/** A record, and whether the command made it rather than replaced it. */
export interface Stored<T> {
  readonly record: T;
  readonly created: boolean;
}
