import type { Context, ErrorHandler, MiddlewareHandler } from 'hono';
import type { Logger } from '../../ledger/logger.ts';
import { type ErrorCode, Refusal } from '../../model/refusal.ts';
import { problemResponse } from './refusals.ts';
import { sentPath } from './request.ts';

declare module 'hono' {
  interface ContextVariableMap {
    /** Who asked, once that is known. */
    actor: string | undefined;
  }
}

/** A feed's secret is in its path. A mail program may encode the # of an invite's link, which moves its secret into the path. */
const SECRET = /(lh[if]?_)[0-9a-f]{16,}/g;

function levelOf({ req, res }: Context): keyof Logger {
  if (res.status >= 500) return 'warn';
  return res.status < 400 && (req.method === 'GET' || req.method === 'HEAD') ? 'debug' : 'info';
}

/** One entry a request. Headers, queries and bodies stay out of it, since they may hold secrets. */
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

/** A refusal is an answer. Anything else is a bug: the log gets its stack, and the caller only its request id. */
export function answerErrors(logger: Logger): ErrorHandler {
  return (error, c) => {
    if (error instanceof Refusal) return problemResponse(c, error);
    const requestId = c.get('requestId');
    logger.error('request failed', { requestId, error: error.stack ?? String(error) });
    const detail = `This is a bug in Leasehold; report it with the server's log of request ${requestId}`;
    return problemResponse(c, new Refusal('internal', detail));
  };
}
