import type { Client } from '../../client/client.ts';
import type { Grant, GrantReport } from '../../client/index.ts';
import { isSame } from '../../model/values/patch.ts';
import { Failure } from '../../terminal/failure.ts';
import { type Backend, type Log, messageOf, type Pass } from './backend.ts';
import { InventoryPusher } from './inventory.ts';
import { isNews, sendReports } from './reports.ts';
import { asOf, fetchSighting, loadSighting, nextDeadline, type Sighting, saveSighting } from './sighting.ts';

export interface DriverSettings {
  /** Its calls should time out: a pass never waits for one, but the next look at the server does. */
  readonly client: Client;
  readonly backend: Backend;
  /** Where the last grants are kept, for a start while the server is away. */
  readonly stateFile: string;
  readonly isDryRun: boolean;
  readonly log: Log;
  /** Seconds since 1970. */
  readonly now: () => number;
}

/** The two halves of a driver: talking to the server, and enforcing its last word. Neither waits for the other. */
export class Reconciler {
  private readonly settings: DriverSettings;
  private readonly pusher: InventoryPusher;
  private readonly troubles = new Map<string, string>();
  private sighting: Sighting | null = null;
  private driver: string | undefined;
  private isCurrent = false;
  /** What the last pass found that the server does not know. */
  private news = new Map<Grant, GrantReport>();

  constructor(settings: DriverSettings) {
    this.settings = settings;
    this.pusher = new InventoryPusher(settings.client, (message) => this.trouble(message, message));
  }

  get nextDeadline(): number {
    return nextDeadline(this.sighting?.grants ?? [], this.settings.now());
  }

  get hasNews(): boolean {
    return this.news.size > 0;
  }

  async restore(): Promise<void> {
    this.sighting ??= await loadSighting(this.settings.stateFile);
  }

  /** Sends the news, reads the grants and pushes the inventory. Says whether there is anything new to enforce. */
  async consult(): Promise<boolean> {
    const { client, backend, stateFile, isDryRun } = this.settings;
    const [before, wasCurrent, news] = [this.sighting, this.isCurrent, this.news];
    this.news = new Map();
    try {
      this.driver ??= await this.ownName();
      await sendReports(client.grants(this.driver), news);
      this.sighting = await fetchSighting(client, this.driver, backend.onlyProvider);
      this.isCurrent = true;
      if (await this.pushInventory(this.sighting))
        this.sighting = await fetchSighting(client, this.driver, backend.onlyProvider);
    } catch (error) {
      this.isCurrent = false;
      throw error;
    }
    const isChanged = !isSame(before, this.sighting);
    if (isChanged && !isDryRun)
      await saveSighting(stateFile, this.sighting).catch((error) => this.trouble('state', messageOf(error)));
    return isChanged || !wasCurrent;
  }

  /** Runs one pass over the last grants that were seen. With none ever seen it does nothing, rather than undo everything. */
  async enforce(): Promise<void> {
    const { backend, isDryRun, log } = this.settings;
    if (!this.sighting) return;
    const now = this.settings.now();
    const news = new Map<Grant, GrantReport>();
    const report: Pass['report'] = (grant, found) => {
      if (!isNews(grant, found)) return;
      if (isDryRun) log('info', `would report ${grant.id} on ${grant.provider} ${found.state}`);
      else news.set(grant, found);
    };
    const { providers, grants } = this.sighting;
    try {
      await backend.enforce({
        grants: grants.map((grant) => asOf(grant, now)),
        providers,
        isCurrent: this.isCurrent,
        now,
        isDryRun,
        act: this.act,
        report,
      });
    } finally {
      this.news = news;
    }
  }

  /** Logs a lasting trouble once, and once more when it is over, which a null message says. */
  trouble(topic: string, message: string | null): void {
    const known = this.troubles.get(topic);
    if (message === null && this.troubles.delete(topic))
      this.settings.log('info', `The trouble with the ${topic} is over`);
    if (message === null || message === known) return;
    this.troubles.set(topic, message);
    this.settings.log('warn', message);
  }

  private readonly act: Pass['act'] = async (description, change) => {
    const { isDryRun, log } = this.settings;
    if (isDryRun) return void log('info', `would ${description}`);
    const result = await change();
    log('info', description);
    return result;
  };

  private async ownName(): Promise<string> {
    const { driver } = await this.settings.client.me();
    if (driver !== undefined) return driver;
    throw new Failure(
      'forbidden',
      'This is not a driver’s token; make one with "leasehold tokens create --driver NAME", and set LEASEHOLD_TOKEN to it',
    );
  }

  /** A back end that cannot be read says nothing about its providers, so none is marked down. */
  private async pushInventory({ grants, providers }: Sighting): Promise<boolean> {
    const found = await this.settings.backend.inventory({ grants, providers }).catch((error: unknown) => {
      if (this.settings.isDryRun) throw error;
      this.trouble('inventory', `Cannot read the inventory: ${messageOf(error)}`);
    });
    if (!found) return false;
    this.trouble('inventory', null);
    return this.pusher.push(found, providers, this.act);
  }
}
