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

export type NotRunReason = 'busy' | 'disk-full' | 'clock' | 'restarting';

/** A refusal's cause as data, so that a client can put it into its own words. */
export type Cause =
  /** The fields in `errors` do not have the right form, whatever the state of the site. */
  | { readonly kind: 'malformed' }
  | { readonly kind: 'missing'; readonly noun: string }
  | { readonly kind: 'needs-role'; readonly role: 'admin' | 'lead' | 'member' | 'holder' }
  | { readonly kind: 'in-the-past' | 'before-start' | 'beyond-horizon' | 'started' }
  | { readonly kind: 'over'; readonly status: string }
  | { readonly kind: 'inactive-user'; readonly user: string }
  | { readonly kind: 'in-use'; readonly name: string; readonly leases: number; readonly jobs: number }
  | { readonly kind: 'owns-providers'; readonly name: string; readonly count: number }
  | { readonly kind: 'not-matching'; readonly provider: string; readonly where: string }
  | { readonly kind: 'not-there'; readonly provider: string }
  | { readonly kind: 'no-match' }
  | { readonly kind: 'named-items'; readonly class: string; readonly count: number }
  | { readonly kind: 'unknown-item' | 'repeated'; readonly item: string }
  | { readonly kind: 'cells-too-large'; readonly class: string }
  /** `bound` is a name from `GET /bounds`. `most` is a count, or a time in seconds. */
  | { readonly kind: 'bound'; readonly bound: string; readonly most: number }
  | { readonly kind: 'name-taken' | 'unknown-token' | 'expired-token' | 'spent-link' | 'disabled' }
  | { readonly kind: 'no-sign-in-link'; readonly why: 'not-led' | 'identity' | 'more-rights' | 'login' }
  /** With `unavailable`: this request has changed nothing. Any other 503 may have followed a commit. */
  | { readonly kind: 'not-run'; readonly why: NotRunReason }
  | { readonly kind: 'bad-key'; readonly fault: 'damaged' | 'wrong-type' };

/** Returns a refusal that also gives its cause as data. */
export function refusalWith(code: ErrorCode, detail: string, cause: Cause): Refusal {
  return new Refusal(code, detail, { cause });
}

/** Returns a 503 for a request that is known to have changed nothing. */
export function notRun(why: NotRunReason, detail: string): Refusal {
  return refusalWith('unavailable', detail, { kind: 'not-run', why });
}

/** Refuses one field of a request. `path` is dotted: `reservations.0.count`. */
export function invalid(path: string, message: string, cause?: Cause): Refusal {
  return new Refusal('invalid-request', `${path}: ${message}`, {
    errors: [{ path, message }],
    ...(cause && { cause }),
  });
}

/** The error for text that a parser cannot read. The caller adds which field or cell the text came from. */
export class ParseError extends Error {}
