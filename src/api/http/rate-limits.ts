import type { Context } from 'hono';
import ipaddr from 'ipaddr.js';
import { isIn, type Range } from '../../delivery/webhooks/addresses.ts';
import { Refusal } from '../../model/refusal.ts';
import { MINUTE } from '../../model/time/durations.ts';
import { isIpAddress } from '../../model/wire/names.ts';
import type { Credential } from '../auth.ts';
import type { Services } from '../services.ts';

const MOST_KEYS = 50_000;
/** So that rounding in a sum of small steps does not refuse the last of a burst. */
const SLACK_SECONDS = 1e-6;

/**
 * A token bucket for each key, which holds a minute's allowance and refills evenly. A bucket is one number: the
 * time at which it is full again. Keys live in two generations, so memory is bounded, and only a key that was
 * quiet for a whole generation is forgotten.
 */
export class Buckets {
  private readonly stepSeconds: number;
  private young = new Map<string, number>();
  private old = new Map<string, number>();

  constructor(perMinute: number) {
    this.stepSeconds = MINUTE / perMinute;
  }

  /** Takes one and returns 0, or takes nothing and returns the whole seconds until there is one. */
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
 * Where a request came from. Each proxy appends the address that it saw to `X-Forwarded-For`, so the list is
 * believed from its end, and only as far as trusted proxies wrote it. One IPv6 network counts as one client.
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
