import { withTimeout } from '../../ledger/time-limits.ts';
import { invalid } from '../../model/refusal.ts';
import { isIpAddress } from '../../model/wire/names.ts';
import { type AllowList, hostOf, isListed, refusedKind } from './addresses.ts';

const VET_SECONDS = 2;
/** These names are loopback by definition, whatever a resolver says. */
const LOCALHOST = /(?:^|\.)localhost\.?$/;

/** Returns the addresses of a name, and rejects if there are none. */
export type Resolver = (name: string) => Promise<readonly string[]>;

class RefusedAddress extends Error {}

/** Stops webhooks from reaching the server's own network. */
export class Guard {
  private readonly allowed: AllowList;
  private readonly resolve: Resolver | null;

  /** If `resolve` is null, the sender looks names up by itself, and the guard cannot see their addresses. */
  constructor(allowed: AllowList, resolve: Resolver | null) {
    this.allowed = allowed;
    this.resolve = resolve;
  }

  /**
   * Returns the addresses at which a URL may be reached. Connect to these and not to the name, which may
   * resolve to others the next time.
   */
  async addressesOf(url: URL): Promise<string[]> {
    const host = hostOf(url);
    const addresses = await this.lookUp(host);
    if (!addresses) return this.requireCertificate(url);
    const kinds = addresses.map((address) => refusedKind(this.allowed, host, address));
    const passed = addresses.filter((_, index) => kinds[index] === undefined);
    if (passed.length > 0) return passed;
    if (addresses.length === 0) throw new Error(`${host} has no address`);
    throw new RefusedAddress(
      `${host} ${isIpAddress(host) ? 'is' : 'resolves to'} a ${kinds[0]} address; use a public one, or ask an administrator to list it in LEASEHOLD_WEBHOOK_ALLOW`,
    );
  }

  /**
   * Throws if a new subscription's URL is not allowed. A name that does not resolve yet passes, because each
   * delivery checks again.
   */
  async vet(url: string): Promise<void> {
    try {
      await withTimeout(VET_SECONDS, () => this.addressesOf(new URL(url)));
    } catch (error) {
      if (error instanceof RefusedAddress) throw invalid('url', error.message);
    }
  }

  /**
   * Without a resolver, a name must use https or be listed. Wherever the name leads, only its owner's server
   * can finish a TLS handshake for it.
   */
  private requireCertificate(url: URL): never[] {
    if (url.protocol === 'https:' || isListed(this.allowed, url.hostname)) return [];
    throw new RefusedAddress(
      `this server cannot check where ${url.hostname} leads; use https, or ask an administrator to list it in LEASEHOLD_WEBHOOK_ALLOW`,
    );
  }

  private async lookUp(host: string): Promise<readonly string[] | undefined> {
    if (isIpAddress(host)) return [host];
    return LOCALHOST.test(host) ? ['127.0.0.1', '::1'] : this.resolve?.(host);
  }
}
