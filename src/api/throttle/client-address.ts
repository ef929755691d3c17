import ipaddr from 'ipaddr.js';
import { isIn, type Range } from '../../delivery/webhooks/addresses.ts';
import { isIpAddress } from '../../model/wire/names.ts';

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
