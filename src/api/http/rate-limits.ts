import type { Context } from 'hono';
import ipaddr from 'ipaddr.js';
import { isIn, type Range } from '../../delivery/webhooks/addresses.ts';
import { Refusal } from '../../model/refusal.ts';
import { MINUTE } from '../../model/time/durations.ts';
import { isIpAddress } from '../../model/wire/names.ts';
import type { Credential } from '../auth.ts';
import type { Services } from '../services.ts';

const MOST_KEYS = 50_000;
/** This slack keeps rounding errors from refusing the last request of a burst. */
const SLACK_SECONDS = 1e-6;

/**
 * A token bucket for each key. A bucket holds one minute's allowance and refills evenly. It is stored as one
 * number: the time at which it is full again.
 *
 * Keys are kept in two generations to bound memory. A key is forgotten only if it was unused for a whole
 * generation.
 */
export class TokenBuckets {
  private readonly stepSeconds: number;
  private young = new Map<string, number>();
  private old = new Map<string, number>();

  constructor(perMinute: number) {
    this.stepSeconds = MINUTE / perMinute;
  }

  /**
   * Takes one token and returns 0. If the bucket is empty, returns the whole seconds until it has a token.
   */
  take(key: string, nowSeconds: number): number {
    const fullAt = Math.max(this.young.get(key) ?? this.old.get(key) ?? nowSeconds, nowSeconds);
    const waitSeconds = fullAt + this.stepSeconds - MINUTE - nowSeconds - SLACK_SECONDS;
    this.young.set(key, waitSeconds > 0 ? fullAt : fullAt + this.stepSeconds);
    if (this.young.size >= MOST_KEYS) [this.old, this.young] = [this.young, new Map()];
    return Math.max(0, Math.ceil(waitSeconds));
  }
}

/** Some proxies add the port: `203.0.113.7:4711`, `[2001:db8::7]:4711`. */
function parse(text: string): Range[0] | undefined {
  const bare = text.trim().replace(/^(?:\[(.*)\]|([\d.]+))(?::\d+)?$/, '$1$2');
  return isIpAddress(bare) ? ipaddr.process(bare) : undefined;
}

/**
 * Returns the address that a request came from. Each proxy appends the address that it saw to
 * `X-Forwarded-For`, so the list is read from its end, and only as far as trusted proxies wrote it. One IPv6
 * /64 network counts as one client.
 */
export function clientAddress(
  peer: string | undefined,
  forwardedFor: string | undefined,
  trustedProxies: readonly Range[],
): string {
  const hops = forwardedFor?.split(',') ?? [];
  let address = parse(peer ?? '');
  if (!address) return 'unknown';
  for (const hop of hops.reverse()) {
    const sender: Range[0] = address;
    const earlier: Range[0] | undefined = trustedProxies.some((range) => isIn(sender, range))
      ? parse(hop)
      : undefined;
    if (!earlier) break;
    address = earlier;
  }
  return address.kind() === 'ipv4'
    ? address.toString()
    : `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`)}/64`;
}

export interface RateLimiter {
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

/**
 * Makes the rate limiter of one process. A token is checked before failures are counted, so other people's
 * failures never shut out a valid one.
 */
export function createRateLimiter(services: Services): RateLimiter {
  const { ledger, peerOf, trustedProxies = [], steadySeconds = () => performance.now() / 1000 } = services;
  const { requestsPerMinute, failedSignInsPerMinute } = ledger.peek().policy;
  const requests = requestsPerMinute === null ? null : new TokenBuckets(requestsPerMinute);
  const failures = failedSignInsPerMinute === null ? null : new TokenBuckets(failedSignInsPerMinute);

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
    const { user, actor } = credential.cachedCaller;
    c.set('actor', actor);
    // All of a person's tokens share one bucket. A hash has no colon, so the two kinds of key never collide.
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
