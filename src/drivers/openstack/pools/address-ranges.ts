// Which addresses of a subnet can be leased. The operator says so with tags such as
// `freepool:203.0.113.10-203.0.113.49`.
import ipaddr from 'ipaddr.js';
import { BOUNDS } from '../../../model/bounds.ts';

export interface Subnet {
  readonly id: string;
  readonly name: string;
  readonly cidr: string;
  readonly gateway_ip: string | null;
  readonly allocation_pools: readonly { readonly start: string; readonly end: string }[];
  readonly tags?: readonly string[];
}

export interface Leasable {
  /** The id of each address's subnet, by address. */
  readonly subnets: ReadonlyMap<string, string>;
  /** A sentence for each tag that was left out, with its remedy. */
  readonly problems: readonly string[];
}

type Range = readonly [first: number, last: number];

function numberOf(address: string): number {
  return ipaddr.IPv4.parse(address).octets.reduce((total, octet) => total * 256 + octet);
}

function addressOf(number: number): string {
  return [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');
}

/** Reads `FIRST-LAST` or one address. Returns the reason if the subnet cannot lease it. */
function rangeIn({ cidr, allocation_pools }: Subnet, text: string): Range | string {
  const ends = text.split(/[-–]/).map((end) => end.trim());
  if (ends.length > 2 || !ends.every((end) => ipaddr.IPv4.isValidFourPartDecimal(end)))
    return 'it is no range of IPv4 addresses; write one like 203.0.113.10-203.0.113.49';
  if (!ipaddr.IPv4.isValidCIDR(cidr)) return 'floating IPs need an IPv4 subnet; tag one of those';
  const [first = 0, last = first] = ends.map(numberOf);
  if (first > last) return 'it ends before it starts; swap its ends';
  const lowest = numberOf(ipaddr.IPv4.networkAddressFromCIDR(cidr).toString()) + 1;
  const highest = numberOf(ipaddr.IPv4.broadcastAddressFromCIDR(cidr).toString()) - 1;
  if (first < lowest || last > highest) return `keep it within ${addressOf(lowest)}-${addressOf(highest)}`;
  const shared = allocation_pools.find(({ start, end }) => numberOf(start) <= last && first <= numberOf(end));
  if (shared)
    return `Neutron gives ${shared.start}-${shared.end} to anyone who asks; take the range out of that allocation pool`;
  return [first, last];
}

/** Returns the addresses that the subnets of one network offer to a pool. A gateway is never among them. */
export function leasableAddresses(all: readonly Subnet[], pool: string): Leasable {
  const subnets = new Map<string, string>();
  const problems: string[] = [];
  for (const subnet of all.toSorted((a, b) => a.cidr.localeCompare(b.cidr))) {
    for (const tag of (subnet.tags ?? []).filter((each) => each.startsWith(`${pool}:`)).sort()) {
      const leaveOut = (reason: string): void =>
        void problems.push(`The tag ${tag} of the subnet ${subnet.name || subnet.id} is left out: ${reason}`);
      const range = rangeIn(subnet, tag.slice(pool.length + 1));
      if (typeof range === 'string') leaveOut(range);
      else if (subnets.size + range[1] - range[0] >= BOUNDS.itemsPerClass)
        leaveOut(`a network can lease at most ${BOUNDS.itemsPerClass} addresses (itemsPerClass); shorten it`);
      else
        for (let number = range[0]; number <= range[1]; number++)
          if (addressOf(number) !== subnet.gateway_ip) subnets.set(addressOf(number), subnet.id);
    }
  }
  return { subnets, problems };
}
