import type { Resources } from '../../model/values/amounts.ts';
import { sumBy } from '../../model/values/lists.ts';

/** One copy of a reservation on one host. */
export interface Claim {
  readonly lease: { readonly id: string; readonly name: string | null };
  readonly host: string;
  readonly start: number;
  readonly end: number;
  /** Left out, it is the whole host. */
  readonly resources?: Resources | undefined;
}

export interface DoubleBooking {
  readonly host: string;
  readonly start: number;
  readonly end: number;
  /** The lease that came first. */
  readonly first: Claim['lease'];
  readonly second: Claim['lease'];
}

function isOverfull(size: Resources, claims: readonly Claim[]): boolean {
  if (claims.some(({ resources }) => !resources)) return claims.length > 1;
  return Object.entries(size).some(
    ([name, amount]) => sumBy(claims, ({ resources }) => resources?.[name] ?? 0) > amount,
  );
}

/** Who holds each host, to find the leases that were promised the same capacity. */
export class Holders {
  private readonly sizes: ReadonlyMap<string, Resources>;
  private readonly byHost = new Map<string, Claim[]>();

  constructor(sizes: ReadonlyMap<string, Resources>) {
    this.sizes = sizes;
  }

  add(claims: readonly Claim[]): void {
    for (const claim of claims) {
      const held = this.byHost.get(claim.host) ?? [];
      held.push(claim);
      this.byHost.set(claim.host, held);
    }
  }

  /** What one lease's claims on one host collide with: each other lease once. */
  against(own: readonly Claim[]): DoubleBooking[] {
    const { host, start, end, lease } = own[0] as Claim;
    const overlapping = (this.byHost.get(host) ?? []).filter(
      (other) => other.start < end && start < other.end,
    );
    // The load only rises where a claim starts.
    const inTheWay = overlapping.flatMap((rising) => {
      const time = Math.max(start, rising.start);
      const present = overlapping.filter((other) => other.start <= time && time < other.end);
      return isOverfull(this.sizes.get(host) ?? {}, [...present, ...own]) ? present : [];
    });
    return Array.from(new Map(inTheWay.map((other) => [other.lease.id, other])).values(), (other) => ({
      host,
      start: Math.max(start, other.start),
      end: Math.min(end, other.end),
      first: other.lease,
      second: lease,
    }));
  }
}
