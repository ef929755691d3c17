import type { Client } from '../../client/client.ts';
import type { Grant, GrantReport } from '../../client/index.ts';
import { Failure } from '../../terminal/failure.ts';
import { type Backend, type Log, messageOf, type Pass } from './backend.ts';
import { InventoryPusher } from './inventory.ts';
import { Mirror } from './mirror.ts';
import { isUnreported } from './reports.ts';
import {
  loadSnapshot,
  nextDeadline,
  type ServerSnapshot,
  saveSnapshot,
  withDeadlineApplied,
} from './snapshot.ts';

export interface DriverSettings {
  /** The client's calls should time out. A pass never waits for one, but the next sync does. */
  readonly client: Client;
  readonly backend: Backend;
  /** Where the last grants are kept, for a start while the server is away. */
  readonly stateFile: string;
  readonly isDryRun: boolean;
  readonly log: Log;
  /** Returns the time in seconds since 1970. */
  readonly now: () => number;
}

/** Returns a pass's `act`, which logs each change once it is made. A dry run only logs it. */
export function actingWith(log: Log, isDryRun: boolean): Pass['act'] {
  return async (description, change) => {
    if (isDryRun) return void log('info', `would ${description}`);
    const result = await change();
    log('info', description);
    return result;
  };
}

/**
 * The two halves of a driver: `sync` talks to the server, and `enforce` applies the last snapshot. Neither
 * waits for the other.
 */
export class Reconciler {
  private readonly settings: DriverSettings;
  private readonly pusher: InventoryPusher;
  private readonly act: Pass['act'];
  private readonly problems = new Map<string, string>();
  private restored: ServerSnapshot | null = null;
  private mirror: Mirror | undefined;
  /** What the last `sync` ended with. It is null if that one failed. */
  private synced: ServerSnapshot | null = null;
  private saved: ServerSnapshot | null = null;
  /** The reports from the last pass that the server does not have yet. */
  private pendingReports = new Map<Grant, GrantReport>();

  constructor(settings: DriverSettings) {
    this.settings = settings;
    this.act = actingWith(settings.log, settings.isDryRun);
    this.pusher = new InventoryPusher(settings.client, (message) => this.logProblem(message, message));
  }

  private get snapshot(): ServerSnapshot | null {
    return this.mirror?.snapshot ?? this.restored;
  }

  get nextDeadline(): number {
    return nextDeadline(this.snapshot?.grants ?? [], this.settings.now());
  }

  get hasPendingReports(): boolean {
    return this.pendingReports.size > 0;
  }

  async restore(): Promise<void> {
    this.restored = await loadSnapshot(this.settings.stateFile);
  }

  /**
   * Sends the pending reports, reads what has changed and pushes the inventory. While `follow` keeps the
   * snapshot up to date and there is nothing to send, it makes no call. Returns whether there is anything new
   * to enforce.
   */
  async sync(): Promise<boolean> {
    const { stateFile, isDryRun } = this.settings;
    const [before, reports] = [this.synced, this.pendingReports];
    this.pendingReports = new Map();
    let snapshot: ServerSnapshot;
    try {
      this.mirror ??= new Mirror(this.settings, await this.ownName());
      await this.mirror.report(reports);
      snapshot = (reports.size === 0 && this.mirror.followed) || (await this.mirror.refresh());
      this.synced ??= snapshot;
      if (await this.pushInventory(snapshot)) snapshot = await this.mirror.refresh();
    } catch (error) {
      this.synced = null;
      this.mirror?.startOver();
      throw error;
    }
    this.synced = snapshot;
    if (snapshot !== this.saved && !isDryRun)
      await saveSnapshot(stateFile, snapshot).catch((error) => this.logProblem('state', messageOf(error)));
    this.saved = snapshot;
    return snapshot !== before;
  }

  /** Calls `wake` whenever the server has a change, until the signal aborts or a call fails. */
  async follow(wake: () => void, signal: AbortSignal): Promise<void> {
    if (this.synced) await this.mirror?.follow(wake, signal);
  }

  /**
   * Runs one pass over the last snapshot. Without a snapshot it does nothing, since an empty list of grants
   * would undo everything.
   */
  async enforce(): Promise<void> {
    const { backend, isDryRun, log } = this.settings;
    if (!this.snapshot) return;
    const now = this.settings.now();
    const reports = new Map<Grant, GrantReport>();
    const report: Pass['report'] = (grant, found) => {
      if (!isUnreported(grant, found)) return;
      if (isDryRun) log('info', `would report ${grant.id} on ${grant.provider} ${found.state}`);
      else reports.set(grant, found);
    };
    const { providers, grants } = this.snapshot;
    try {
      await backend.enforce({
        grants: grants.map((grant) => withDeadlineApplied(grant, now)),
        providers,
        isCurrent: this.synced !== null,
        now,
        isDryRun,
        act: this.act,
        report,
      });
    } finally {
      this.pendingReports = reports;
    }
  }

  /** Logs a lasting problem once. A null message says that it is over, which is logged too. */
  logProblem(topic: string, message: string | null): void {
    const known = this.problems.get(topic);
    if (message === null && this.problems.delete(topic))
      this.settings.log('info', `The trouble with the ${topic} is over`);
    if (message === null || message === known) return;
    this.problems.set(topic, message);
    this.settings.log('warn', message);
  }

  private async ownName(): Promise<string> {
    const { driver } = await this.settings.client.me();
    if (driver !== undefined) return driver;
    throw new Failure(
      'forbidden',
      'This is not a driver’s token; make one with "leasehold tokens create --driver NAME", and set LEASEHOLD_TOKEN to it',
    );
  }

  /** Pushes the inventory. If the back end cannot be read, no provider is marked down. */
  private async pushInventory({ grants, providers }: ServerSnapshot): Promise<boolean> {
    const found = await this.settings.backend.inventory({ grants, providers }).catch((error: unknown) => {
      if (this.settings.isDryRun) throw error;
      this.logProblem('inventory', `Cannot read the inventory: ${messageOf(error)}`);
    });
    if (!found) return false;
    this.logProblem('inventory', null);
    const unread = new Set(
      providers.filter((provider) => this.settings.backend.isUnread?.(provider)).map(({ name }) => name),
    );
    const isRead = ({ name }: { name: string }): boolean => !unread.has(name);
    return this.pusher.push(found.filter(isRead), providers.filter(isRead), this.act);
  }
}
