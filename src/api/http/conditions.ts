import type { Context } from 'hono';
import type { Idempotency } from '../../ledger/ledger.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { Credential } from '../auth.ts';
import { hashSecret } from '../secrets.ts';

/** A proxy that compresses a reply marks its tag as weak, and people leave out the quotes. */
const VERSION_TAG = /^\s*(?:W\/)?"?(\d{1,15})"?\s*$/;

/** The version that `If-Match` demands of an object that is at `current`, or undefined if any will do. */
export function demandedVersion(
  ifMatch: string | undefined,
  current: number | undefined,
): number | undefined {
  if (ifMatch === undefined || ifMatch === '*') return undefined;
  const versions = ifMatch.split(',').flatMap((tag) => VERSION_TAG.exec(tag)?.slice(1).map(Number) ?? []);
  if (versions.length === 0) {
    throw new Refusal(
      'version-mismatch',
      'If-Match names no version; send the ETag that you read, such as "3"',
    );
  }
  return versions.find((version) => version === current) ?? versions[0];
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A person is one caller whichever of their tokens they use. Spacing and the order of keys make no other body. */
export function idempotencyOf<T>(
  c: Context,
  credential: Credential,
  body: unknown,
): Idempotency<T> | undefined {
  const key = c.req.method === 'POST' ? c.req.header('idempotency-key') : undefined;
  if (key === undefined) return undefined;
  if (key === '' || key.length > BOUNDS.textLength) {
    throw invalid(
      'Idempotency-Key',
      `it must have 1 to ${BOUNDS.textLength} characters (textLength); use a UUID`,
    );
  }
  const { user } = credential.hint;
  return {
    key: hashSecret(JSON.stringify([user === null ? credential.tokenHash : { user }, key])),
    fingerprint: hashSecret(JSON.stringify([c.req.path, body], withSortedKeys)),
  };
}
