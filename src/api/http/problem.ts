import type { Context } from 'hono';
import { type ErrorCode, type Refusal, STATUS_BY_CODE } from '../../model/refusal.ts';
import type { Problem } from '../../model/wire/problem.ts';

const RETRY_AFTER_SECONDS = 1;

const TITLES: Readonly<Record<ErrorCode, string>> = {
  'invalid-request': 'Invalid request',
  unauthenticated: 'Unauthenticated',
  forbidden: 'Forbidden',
  'limit-exceeded': 'Limit exceeded',
  'not-found': 'Not found',
  'no-capacity': 'No capacity',
  conflict: 'Conflict',
  gone: 'Gone',
  'version-mismatch': 'Version mismatch',
  'too-large': 'Too large',
  'idempotency-mismatch': 'Idempotency key reused',
  'rate-limited': 'Rate limited',
  internal: 'Internal error',
  unavailable: 'Unavailable',
};

export function addErrorHeaders(c: Context, status: number): void {
  if (status === 401) c.header('www-authenticate', 'Bearer');
  if (status === 503) c.header('retry-after', String(RETRY_AFTER_SECONDS));
}

export function problemResponse(c: Context, { code, message, extras }: Refusal): Response {
  const status = STATUS_BY_CODE[code];
  const problem: Problem = { status, title: TITLES[code], code, detail: message, ...extras };
  addErrorHeaders(c, status);
  return c.body(JSON.stringify(problem), status, { 'content-type': 'application/problem+json' });
}
