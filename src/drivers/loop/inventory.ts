import type { Client } from '../../client/client.ts';
import { LeaseholdError, type NamedProviderRequest, type Provider } from '../../client/index.ts';
import type { Pass } from './backend.ts';

const PROVIDERS_PER_PUSH = 500;

/** Keeps the server's providers in step with a back end's. */
export class InventoryPusher {
  private readonly client: Client;
  private readonly warn: (message: string) => void;
  /** What was last sent for each provider, so that only changes are sent. */
  private readonly sent = new Map<string, string>();

  constructor(client: Client, warn: (message: string) => void) {
    this.client = client;
    this.warn = warn;
  }

  /**
   * Sends the changes, and returns whether there were any. An unreachable provider is always sent, to show
   * that its driver is back.
   */
  async push(
    found: readonly NamedProviderRequest[],
    stored: readonly Provider[],
    act: Pass['act'],
  ): Promise<boolean> {
    const statuses = new Map(stored.map(({ name, status }) => [name, status]));
    const isStale = (each: NamedProviderRequest): boolean =>
      (statuses.get(each.name) ?? 'unreachable') === 'unreachable' ||
      this.sent.get(each.name) !== JSON.stringify(each);
    const stale = found.filter(isStale);
    const names = new Set(found.map(({ name }) => name));
    const lost = stored.filter(({ name, status }) => !names.has(name) && status !== 'down');
    for (let from = 0; from < stale.length; from += PROVIDERS_PER_PUSH) {
      await this.send(stale.slice(from, from + PROVIDERS_PER_PUSH), act);
    }
    for (const { name } of lost) {
      await act(`mark ${name} down: it is gone`, () =>
        this.client.providers.update(name, { status: 'down' }),
      );
      this.sent.delete(name);
    }
    return stale.length + lost.length > 0;
  }

  /**
   * Sends a batch. If the server refuses it, each provider is sent alone, so that one does not keep the
   * others out.
   */
  private async send(providers: readonly NamedProviderRequest[], act: Pass['act']): Promise<void> {
    const [only] = providers.length === 1 ? providers : [];
    const what = only ? `${only.name} as ${only.status ?? 'up'}` : `${providers.length} providers`;
    try {
      await act(`push ${what}`, () => this.client.providers.putMany(providers));
      for (const each of providers) this.sent.set(each.name, JSON.stringify(each));
    } catch (error) {
      if (!(error instanceof LeaseholdError) || ![400, 403, 409].includes(error.status)) throw error;
      if (only) this.warn(`The server refuses ${only.name}: ${error.detail}`);
      else for (const each of providers) await this.send([each], act);
    }
  }
}
