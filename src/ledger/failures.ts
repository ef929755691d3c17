// Classifies the database's errors, and turns them into refusals that a caller may see.

import { notRun, Refusal } from '../model/refusal.ts';
import type { Logger } from './logger.ts';

/**
 * Matches the SQLSTATE classes for cardinality, data exceptions, integrity constraints and program limits.
 */
const DATA_ERROR = /^(21|22|23|54)[0-9A-Z]{3}$/;
const DISK_FULL = '53100';
const LOCK_NOT_AVAILABLE = '55P03';

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

/**
 * Returns only the messages of an error and its cause. A driver's error also carries the statement's
 * parameters, which must stay out of logs.
 */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const message = error.message || codeOf(error);
  const cause = error.cause instanceof Error ? error.cause.message : '';
  return message.includes(cause) ? message : `${message}: ${cause}`;
}

/**
 * Whether the database refused the values that it was given. Nothing was committed then, and other values
 * would succeed.
 */
export function isDataError(error: unknown): boolean {
  return DATA_ERROR.test(codeOf(error));
}

export function isLockTimeout(error: unknown): boolean {
  return codeOf(error) === LOCK_NOT_AVAILABLE;
}

/** Logs why the database failed, and returns the refusal that the caller gets instead. */
export function refusalFor(error: unknown, logger: Logger): Refusal {
  if (error instanceof Refusal) return error;
  logger.error('A database call failed', { error: describeError(error), code: codeOf(error) });
  if (codeOf(error) === DISK_FULL)
    return notRun('disk-full', "The database's disk is full; free some space there, and retry");
  return isDataError(error)
    ? new Refusal(
        'invalid-request',
        'The request holds a value that the database cannot store; look for a NUL, or a very long text or number',
        { errors: [{ path: '', message: 'a value cannot be stored' }] },
      )
    : new Refusal(
        'unavailable',
        'The database is not answering; retry shortly. If you asked for a change, it may have been made, so send the same Idempotency-Key',
      );
}

export function overloaded(cause = 'Too many requests are waiting'): Refusal {
  return notRun('busy', `${cause}, and this one was not run; retry shortly`);
}
