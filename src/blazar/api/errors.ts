import type { Context, ErrorHandler } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { addErrorHeaders } from '../../api/http/problem.ts';
import type { Logger } from '../../ledger/logger.ts';
import { Refusal, STATUS_BY_CODE } from '../../model/refusal.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import { isForAddresses } from '../model/reservations.ts';

export const NO_HOSTS = 'Not enough hosts available';

/** The body of an error in the path, the content type or the microversion. */
export function transportError(c: Context, status: ContentfulStatusCode, message: string): Response {
  return c.json({ error: status, error_message: message }, status);
}

function messageOf(refusal: Refusal): string {
  if (!(refusal instanceof NoCapacity)) return refusal.message.replace(/^(start|end):/, '$1_date:');
  const reservation = refusal.request.lease.reservations[refusal.index];
  return reservation && isForAddresses(reservation) ? 'Not enough floating IPs available' : NO_HOSTS;
}

/** A refusal keeps the status and the `Retry-After` that the native API gives it. */
export function answerErrors(logger: Logger): ErrorHandler {
  return (error, c) => {
    if (error instanceof Refusal) {
      const status = STATUS_BY_CODE[error.code];
      addErrorHeaders(c, status);
      return c.json({ error_code: status, error_message: messageOf(error), error_name: status }, status);
    }
    const requestId = c.get('requestId');
    logger.error('request failed', { requestId, error: error.stack ?? String(error) });
    const message = `This is a bug in Leasehold; report it with the server's log of request ${requestId}`;
    return c.json({ error_code: 500, error_message: message, error_name: 'INTERNAL_SERVER_ERROR' }, 500);
  };
}
