import type { Context } from 'hono';
import { Refusal } from '../../model/refusal.ts';
import type { Credential } from '../auth.ts';
import type { Services } from '../services.ts';
import { Buckets } from './buckets.ts';
import { clientAddress } from './client-address.ts';

export interface Throttler {
  /** Waits for a request's sign-in, and counts it against its caller or, if it fails, against its address. */
  throttle(c: Context, signIn: Promise<Credential>): Promise<Credential>;
  /** Counts an error that is a failed sign-in. Returns what to throw: the error, or a `rate-limited` refusal. */
  countFailure(c: Context, error: unknown): unknown;
}

const CREDENTIAL_HEADERS = ['authorization', 'x-auth-token', 'cookie'];

/** The header is set here, so that it is there in whichever shape an API gives its errors. */
function rateLimited(c: Context, waitSeconds: number, cause: string): Refusal {
  c.header('retry-after', String(waitSeconds));
  return new Refusal('rate-limited', `${cause}; try again in ${waitSeconds}s`);
}

/** Counts are this process's own. A token is checked first, so nobody's failures shut out a good one. */
export function throttler(services: Services): Throttler {
  const { ledger, peerOf, trustedProxies = [], steadySeconds = () => performance.now() / 1000 } = services;
  const { requestsPerMinute, failedSignInsPerMinute } = ledger.peek().policy;
  const requests = requestsPerMinute === null ? null : new Buckets(requestsPerMinute);
  const failures = failedSignInsPerMinute === null ? null : new Buckets(failedSignInsPerMinute);

  function countFailure(c: Context, error: unknown): unknown {
    if (!failures || !(error instanceof Refusal) || error.code !== 'unauthenticated') return error;
    const address = clientAddress(peerOf?.(c.env), c.req.header('x-forwarded-for'), trustedProxies);
    const waitSeconds = failures.take(address, steadySeconds());
    if (waitSeconds === 0) return error;
    const cause = `This sign-in failed, and your address may fail ${failedSignInsPerMinute} a minute (failedSignInsPerMinute)`;
    return rateLimited(c, waitSeconds, `${cause}; check the token or link`);
  }

  async function throttle(c: Context, signIn: Promise<Credential>): Promise<Credential> {
    let credential: Credential;
    try {
      credential = await signIn;
    } catch (error) {
      throw CREDENTIAL_HEADERS.some((name) => c.req.header(name)) ? countFailure(c, error) : error;
    }
    const { user, actor } = credential.hint;
    c.set('actor', actor);
    // A person is one caller whichever of their tokens they use. No hash has a colon.
    const waitSeconds = requests?.take(
      user === null ? credential.tokenHash : `user:${user}`,
      steadySeconds(),
    );
    if (!waitSeconds) return credential;
    throw rateLimited(
      c,
      waitSeconds,
      `You may make ${requestsPerMinute} requests a minute (requestsPerMinute)`,
    );
  }

  return { throttle, countFailure };
}
