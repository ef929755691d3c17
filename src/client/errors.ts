import type { ErrorCode, Problem } from './types.ts';

/** The server refused the request. The message is the problem's `detail`. */
export class LeaseholdError extends Error {
  override readonly name = 'LeaseholdError';
  readonly status: number;
  readonly code: ErrorCode;
  readonly detail: string;
  /** The whole body, with whatever this kind of error adds, such as `errors`. */
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
    this.detail = problem.detail;
    this.problem = problem;
  }
}

/** No reply came from a Leasehold server. A change may still have happened: retry with the same idempotency key. */
export class UnreachableError extends Error {
  override readonly name = 'UnreachableError';
  readonly url: string;

  constructor(url: string, why: string, cause?: unknown) {
    super(`Cannot reach Leasehold at ${url} (${why}); check the address, and that the server is running`, {
      cause,
    });
    this.url = url;
  }
}

/** `fetch` says only "fetch failed", and keeps the reason in the error's causes. */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause !== undefined) return rootCause(error.cause);
  return error.message || ('code' in error ? String(error.code) : error.name);
}

/** Whether the same call may succeed later. */
export function isTransient(error: unknown): error is Error {
  return error instanceof UnreachableError || (error instanceof LeaseholdError && error.status >= 429);
}
