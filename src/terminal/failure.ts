import type { ErrorCode } from '../model/refusal.ts';

/** The exit codes of every command. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  denied: 3,
  notFound: 4,
  noCapacity: 5,
  conflict: 6,
  unavailable: 7,
  // These two are the codes that a shell reports for SIGINT and SIGPIPE.
  interrupted: 130,
  unread: 141,
} as const;

const EXIT_BY_CODE: Readonly<Record<ErrorCode, number>> = {
  'invalid-request': EXIT.usage,
  'too-large': EXIT.usage,
  unauthenticated: EXIT.denied,
  forbidden: EXIT.denied,
  'limit-exceeded': EXIT.denied,
  'not-found': EXIT.notFound,
  gone: EXIT.notFound,
  'no-capacity': EXIT.noCapacity,
  conflict: EXIT.conflict,
  'version-mismatch': EXIT.conflict,
  'idempotency-mismatch': EXIT.conflict,
  'rate-limited': EXIT.unavailable,
  unavailable: EXIT.unavailable,
  internal: EXIT.failed,
};

/** An expected failure of a command. Its message names the cause and the remedy; `extras` join it under --json. */
export class Failure extends Error {
  readonly code: ErrorCode;
  readonly extras: object;

  constructor(code: ErrorCode, message: string, extras: object = {}) {
    super(message);
    this.code = code;
    this.extras = extras;
  }

  get exitCode(): number {
    return Object.hasOwn(EXIT_BY_CODE, this.code) ? EXIT_BY_CODE[this.code] : EXIT.failed;
  }
}

/** Ends a command with the given exit code, and prints nothing more. */
export class Exit extends Error {
  readonly exitCode: number;

  constructor(exitCode: number) {
    super(`Exit code ${exitCode}`);
    this.exitCode = exitCode;
  }
}

export function usageFailure(message: string): Failure {
  return new Failure('invalid-request', message);
}
