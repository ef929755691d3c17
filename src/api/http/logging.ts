import type { Context, ErrorHandler, MiddlewareHandler } from 'hono';
import type { Logger } from '../../ledger/logger.ts';
import { type ErrorCode, Refusal } from '../../model/refusal.ts';
import { problemResponse } from './refusals.ts';
import { sentPath } from './request.ts';

declare module 'hono' {
  interface ContextVariableMap {
    /** The caller's name, once it is known. */
    actor: string | undefined;
  }
}

/**
 * Matches secrets in a path. A feed's secret is always there. An invite's is there if a mail program encodes
 * the # of its link.
 */
const SECRET = /(lh[if]?_)[0-9a-f]{16,}/g;

function levelOf({ req, res }: Context): keyof Logger {
  if (res.status >= 500) return 'warn';
  return res.status < 400 && (req.method === 'GET' || req.method === 'HEAD') ? 'debug' : 'info';
}

/**
 * Logs one entry for each request. Headers, queries and bodies stay out of it, because they may hold secrets.
 */
export function logRequests(logger: Logger, onRefusal: (code: ErrorCode) => void): MiddlewareHandler {
  return async (c, next) => {
    const startedMs = performance.now();
    await next();
    const code = c.error && (c.error instanceof Refusal ? c.error.code : 'internal');
    if (code) onRefusal(code);
    logger[levelOf(c)]('request', {
      requestId: c.get('requestId'),
      method: c.req.method,
      path: sentPath(c.req.url).replace(SECRET, '$1…'),
      status: c.res.status,
      code,
      actor: c.get('actor'),
      durationMs: Math.round((performance.now() - startedMs) * 10) / 10,
    });
  };
}

/** Logs an unexpected error with its stack. Returns the message for the caller, which has only the request's id. */
export function logBug(c: Context, logger: Logger, error: Error): string {
  const requestId = c.get('requestId');
  logger.error('request failed', { requestId, error: error.stack ?? String(error) });
  return `This is a bug in Leasehold; report it with the server's log of request ${requestId}`;
}

/** Sends a refusal as the reply. Any other error is a bug. */
export function answerErrors(logger: Logger): ErrorHandler {
  return (error, c) => {
    if (error instanceof Refusal) return problemResponse(c, error);
    return problemResponse(c, new Refusal('internal', logBug(c, logger, error)));
  };
}
