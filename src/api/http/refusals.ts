import type { Context } from 'hono';
import { runInSlices } from '../../ledger/sliced-search.ts';
import { allocationsOf } from '../../model/lease.ts';
import { type ErrorCode, Refusal, STATUS_BY_CODE } from '../../model/refusal.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { reservationForecastReply } from '../../model/wire/forecasts.ts';
import type { Problem } from '../../model/wire/problem.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import { LimitExceeded } from '../../scheduler/admission/limits/refusal.ts';
import { adviseOnJob, NeverFits } from '../../scheduler/commands/jobs.ts';
import { type Advice, adviseOn, adviseOnLimit } from '../../scheduler/queries/advice/refusal.ts';
import { adviseOnWaiting } from '../../scheduler/queries/waitlist.ts';
import type { Services } from '../services.ts';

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

export function problemOf({ code, message, extras }: Refusal): Problem {
  return { status: STATUS_BY_CODE[code], title: TITLES[code], code, detail: message, ...extras };
}

export function problemResponse(c: Context, refusal: Refusal): Response {
  const status = STATUS_BY_CODE[refusal.code];
  addErrorHeaders(c, status);
  return c.body(JSON.stringify(problemOf(refusal)), status, { 'content-type': 'application/problem+json' });
}

type Refused = NoCapacity | NeverFits;

/** Returns null if the search for advice fails, because the refusal must be sent all the same. */
async function unlessItFails<T>(c: Context, { logger }: Services, search: Promise<T>): Promise<T | null> {
  try {
    return await search;
  } catch (error) {
    if (error instanceof Refusal) return null;
    const stack = error instanceof Error ? error.stack : String(error);
    logger.error('advice failed', { requestId: c.get('requestId'), error: stack });
    return null;
  }
}

function noAdvice(refusal: Refused): Advice {
  const isEdit = refusal instanceof NoCapacity && allocationsOf(refusal.request.lease).length > 0;
  return {
    detail: refusal.message,
    reservations: [],
    earliestStart: null,
    ...(isEdit && { latestEnd: null }),
  };
}

function timesOf(advice: Pick<Advice, 'earliestStart' | 'latestEnd'> | null): Refusal['extras'] {
  return {
    earliestStart: instantOrNull(advice?.earliestStart),
    ...(advice?.latestEnd !== undefined && { latestEnd: instantOrNull(advice.latestEnd) }),
  };
}

/** Adds whether the waitlist could help. */
async function withWaitlist(
  c: Context,
  services: Services,
  error: NoCapacity | LimitExceeded,
  { code, message, extras }: Refusal,
): Promise<Refusal> {
  const search = runInSlices(services.ledger, c.req.raw.signal, (view) =>
    adviseOnWaiting(view, error, Boolean(extras.earliestStart)),
  );
  const advice = await unlessItFails(c, services, search);
  const detail = advice ? `${message}. ${advice.sentence}` : message;
  return new Refusal(code, detail, { ...extras, waitlist: advice?.waitingFor ?? null });
}

/**
 * Adds the cause, and the times that would work, to a refusal for lack of capacity or by a limit. Other
 * errors are returned unchanged.
 */
export async function withAdvice(c: Context, services: Services, error: unknown): Promise<unknown> {
  const { ledger } = services;
  const { signal } = c.req.raw;
  if (error instanceof LimitExceeded) {
    const advice = await unlessItFails(
      c,
      services,
      runInSlices(ledger, signal, (view) => adviseOnLimit(view, error)),
    );
    const advised = new Refusal(error.code, advice?.detail ?? error.message, {
      ...error.extras,
      ...timesOf(advice),
    });
    return withWaitlist(c, services, error, advised);
  }
  if (!(error instanceof NoCapacity || error instanceof NeverFits)) return error;
  const search =
    error instanceof NoCapacity
      ? runInSlices(ledger, signal, (view) => adviseOn(view, error))
      : runInSlices(ledger, signal, (view) => adviseOnJob(view, error));
  const advice = (await unlessItFails(c, services, search)) ?? noAdvice(error);
  const reservations = advice.reservations.map(reservationForecastReply);
  const advised = new Refusal(error.code, advice.detail, {
    ...error.extras,
    reservations,
    ...timesOf(advice),
  });
  return error instanceof NoCapacity ? withWaitlist(c, services, error, advised) : advised;
}
