// Parses address ranges, and decides which addresses a webhook may reach.

import ipaddr from 'ipaddr.js';
import { ParseError } from '../../model/refusal.ts';
import { isIpAddress } from '../../model/wire/names.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

/** What an operator lets webhooks reach besides the public internet. */
export interface AllowList {
  /** These names are allowed, whatever they resolve to. */
  readonly hosts: ReadonlySet<string>;
  readonly ranges: readonly Range[];
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const MAPPED_PREFIX_BITS = 96;
const HOST_NAME = /^(?:[a-z\d_-]+\.)*[a-z_][a-z\d_-]*$/;
const KIND_BY_RANGE: Readonly<Record<string, string>> = {
  loopback: 'loopback',
  linkLocal: 'link-local',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'private',
};

/** Returns a URL's host, without the brackets of an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}

export function isIn(address: Address, range: Range): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

export function rangeOf(entry: string): Range | undefined {
  const [, base = '', length] = /^\[?([^/\]]+)\]?(?:\/(\d{1,3}))?$/.exec(entry) ?? [];
  if (!isIpAddress(base)) return undefined;
  const width = base.includes(':') ? 128 : 32;
  const bits = Number(length ?? width);
  if (bits > width) return undefined;
  const address = ipaddr.process(base);
  const isMapped = width === 128 && address.kind() === 'ipv4';
  if (!isMapped) return [address, bits];
  return bits < MAPPED_PREFIX_BITS ? undefined : [address, bits - MAPPED_PREFIX_BITS];
}

/** Reads host names, addresses and CIDR ranges, separated by commas or spaces. */
export function parseAllowList(text: string): AllowList {
  const hosts = new Set<string>();
  const ranges: Range[] = [];
  for (const entry of text.split(/[\s,]+/).filter(Boolean)) {
    const range = rangeOf(entry);
    const host = entry.toLowerCase().replace(/\.$/, '');
    if (range) ranges.push(range);
    else if (HOST_NAME.test(host)) hosts.add(host);
    else {
      throw new ParseError(
        `${JSON.stringify(entry)} is not a host name, an address or a range such as 10.0.0.0/8; give no scheme, port or wildcard`,
      );
    }
  }
  return { hosts, ranges };
}

/**
 * Returns the address at which packets end up. An IPv4 address may be written as IPv6, or be reached through
 * NAT64.
 */
function destinationOf(text: string): Address {
  const address = ipaddr.process(text);
  return isIn(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

export function isListed({ hosts }: AllowList, host: string): boolean {
  return hosts.has(host.replace(/\.$/, ''));
}

/**
 * Returns the kind of the address, such as `private`, if `host` may not be reached there. Returns undefined
 * if it may.
 */
export function refusedKind(allowed: AllowList, host: string, text: string): string | undefined {
  if (!isIpAddress(text)) return 'malformed';
  const address = destinationOf(text);
  if (isListed(allowed, host) || allowed.ranges.some((range) => isIn(address, range))) return undefined;
  const range = address.range();
  const isPublic = range === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6));
  return isPublic ? undefined : (KIND_BY_RANGE[range] ?? 'reserved');
}
