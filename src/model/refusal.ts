/** Every error code of the API, with its HTTP status. */
export const STATUS_BY_CODE = {
  'invalid-request': 400,
  unauthenticated: 401,
  forbidden: 403,
  'limit-exceeded': 403,
  'not-found': 404,
  'no-capacity': 409,
  conflict: 409,
  gone: 410,
  'version-mismatch': 412,
  'too-large': 413,
  'idempotency-mismatch': 422,
  'rate-limited': 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/**
 * The error for a request that is refused, as opposed to a bug. Its message names the cause and the remedy.
 * `extras` are added to the body of the reply unchanged.
 */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly extras: Readonly<Record<string, unknown>>;

  constructor(code: ErrorCode, detail: string, extras: Readonly<Record<string, unknown>> = {}) {
    super(detail);
    this.code = code;
    this.extras = extras;
  }
}

/** Refuses one field of a request. `path` is dotted: `reservations.0.count`. */
export function invalid(path: string, message: string): Refusal {
  return new Refusal('invalid-request', `${path}: ${message}`, { errors: [{ path, message }] });
}

/** The error for text that a parser cannot read. The caller adds which field or cell the text came from. */
export class ParseError extends Error {}
