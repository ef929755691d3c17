import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { collect } from '../../client/collection.ts';
import { LeaseholdError } from '../../client/errors.ts';
import type { DriverChanges, DriverChangesQuery } from '../../client/index.ts';
import { isSame } from '../../model/values/patch.ts';
import { quoteValue } from '../../model/values/selectors.ts';
import type { Backend, Log } from './backend.ts';
import { type Reports, sendReports, sendReportsSingly } from './reports.ts';
import { type ServerSnapshot, withJobFields } from './snapshot.ts';

export const CALL_TIMEOUT_MS = 10_000;
/** This is well inside the idle timeouts of common proxies. */
const HOST_WAIT_SECONDS = 30;
/**
 * A server that has gone silent is noticed only when a wait is overdue. A cluster's driver must notice soon,
 * because it must not end a lease that may have been extended. There are few such drivers.
 */
const CLUSTER_WAIT_SECONDS = 5;
/** This pause after a change lets the changes of a busy site gather, so that one call brings many. */
const GATHER_MS = 50;

interface MirrorSettings {
  readonly client: Client;
  readonly backend: Pick<Backend, 'onlyProvider' | 'lookAheadSeconds'>;
  readonly log: Log;
}

function isUnknownRoute(error: unknown): boolean {
  return error instanceof LeaseholdError && error.code === 'not-found';
}

/** Returns a snapshot with a whole round of pages applied. If they change nothing, it returns the same object. */
function applied(snapshot: ServerSnapshot, pages: readonly DriverChanges[]): ServerSnapshot {
  const start = pages.findLastIndex(({ reset }) => reset);
  const fresh = pages.slice(Math.max(0, start));
  const providers = fresh.flatMap((page) => page.providers);
  const replaced = new Set([
    ...providers.map(({ name }) => name),
    ...fresh.flatMap(({ removed }) => removed),
  ]);
  if (start < 0 && replaced.size === 0) return snapshot;
  const isKept = (name: string): boolean => start < 0 && !replaced.has(name);
  const jobs = Object.assign({}, ...fresh.map((page) => page.jobs));
  const grants = withJobFields(
    fresh.flatMap((page) => page.grants),
    jobs,
  );
  // Everything is in order of provider, so that a back end sees one order however the changes came.
  return {
    driver: snapshot.driver,
    providers: [...snapshot.providers.filter(({ name }) => isKept(name)), ...providers].sort((a, b) =>
      compareNames(a.name, b.name),
    ),
    grants: [...snapshot.grants.filter(({ provider }) => isKept(provider)), ...grants].sort((a, b) =>
      compareNames(a.provider, b.provider),
    ),
  };
}

function compareNames(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/**
 * A driver's copy of its providers and grants, which it keeps up to date by asking only for changes.
 *
 * An older server has no route for changes or for batches of reports. With one of those, it lists everything
 * after each event, and sends each report alone.
 */
export class Mirror {
  /** This stays the same object until something changes. */
  snapshot: ServerSnapshot | null = null;
  private readonly settings: MirrorSettings;
  private readonly driver: string;
  private readonly calls: ReturnType<Client['grants']>;
  private readonly waitSeconds: number;
  private cursor: string | undefined;
  private isRefreshing = false;
  private isFollowing = false;
  private isServerOlder = false;

  constructor(settings: MirrorSettings, driver: string) {
    this.settings = settings;
    this.driver = driver;
    this.calls = settings.client.grants(driver);
    this.waitSeconds = settings.backend.onlyProvider === undefined ? CLUSTER_WAIT_SECONDS : HOST_WAIT_SECONDS;
  }

  /** The snapshot, if `follow` is keeping it up to date. */
  get followed(): ServerSnapshot | null {
    return this.isFollowing && this.cursor !== undefined ? this.snapshot : null;
  }

  /** Makes the next call ask for everything. After a failure, the site may have been restored to an earlier state. */
  startOver(): void {
    this.cursor = undefined;
  }

  async report(reports: Reports): Promise<void> {
    await this.either(
      () => sendReports(this.calls, reports),
      () => sendReportsSingly(this.calls, reports),
    );
  }

  /** Returns a snapshot that has every change from before the call. */
  async refresh(): Promise<ServerSnapshot> {
    this.isRefreshing = true;
    try {
      await this.either(
        async () => this.take(await this.readRound(this.calls.changes(this.queryAt(this.cursor)))),
        () => this.listEverything(),
      );
    } finally {
      this.isRefreshing = false;
    }
    return this.snapshot as ServerSnapshot;
  }

  /** Calls `wake` after each change, until the signal aborts or a call fails. */
  follow(wake: () => void, signal: AbortSignal): Promise<void> {
    return this.either(
      () => this.followChanges(wake, signal),
      async () => {
        for await (const _ of this.settings.client.events.follow({}, { signal, onReconnect: wake })) wake();
      },
    );
  }

  private async followChanges(wake: () => void, signal: AbortSignal): Promise<void> {
    this.isFollowing = true;
    try {
      while (!signal.aborted) {
        const before = this.snapshot;
        const pages = await this.readRound(this.waitForPage(this.cursor, signal));
        // A refresh that overlaps this round may know more, so the round is read again from where that one ends.
        if (!this.isRefreshing && this.snapshot === before) this.take(pages);
        if (this.snapshot !== before) wake();
        await sleep(GATHER_MS);
      }
    } catch (error) {
      // A server that has too many requests waiting is the same server, so its cursor still holds.
      if (!(error instanceof LeaseholdError && error.detail.includes('concurrentStreams'))) this.startOver();
      throw error;
    } finally {
      this.isFollowing = false;
    }
  }

  /** Reads a page and all that follow it. */
  private async readRound(first: Promise<DriverChanges>): Promise<DriverChanges[]> {
    let last = await first;
    const pages = [last];
    while (last.more) {
      last = await this.calls.changes(this.queryAt(last.cursor));
      pages.push(last);
    }
    return pages;
  }

  private take(pages: readonly DriverChanges[]): void {
    this.snapshot = applied(this.snapshot ?? { driver: this.driver, providers: [], grants: [] }, pages);
    this.cursor = pages.at(-1)?.cursor;
  }

  private async waitForPage(cursor: string | undefined, stop: AbortSignal): Promise<DriverChanges> {
    // `AbortSignal.any` would keep something of every call for as long as the driver runs.
    const call = new AbortController();
    const abort = (): void => call.abort();
    const timer = setTimeout(abort, 1000 * this.waitSeconds + CALL_TIMEOUT_MS);
    stop.addEventListener('abort', abort);
    try {
      return await this.calls.changes(
        { ...this.queryAt(cursor), wait: `${this.waitSeconds}s` },
        { signal: call.signal },
      );
    } finally {
      clearTimeout(timer);
      stop.removeEventListener('abort', abort);
    }
  }

  /** A grant that time brings into view is sent when the next wait ends, so the query looks that much further. */
  private queryAt(cursor: string | undefined): DriverChangesQuery {
    const { onlyProvider: provider, lookAheadSeconds } = this.settings.backend;
    const within = lookAheadSeconds === undefined ? undefined : `${lookAheadSeconds + 2 * this.waitSeconds}s`;
    return { provider, within, cursor };
  }

  private async listEverything(): Promise<void> {
    const { client, backend } = this.settings;
    const provider = backend.onlyProvider;
    const [grants, providers] = await Promise.all([
      collect(this.calls.all({ provider })),
      collect(client.providers.all({ where: provider && `name=${quoteValue(provider)}` })),
    ]);
    const listed = { driver: this.driver, grants, providers };
    if (!isSame(listed, this.snapshot)) this.snapshot = listed;
  }

  private async either(current: () => Promise<void>, older: () => Promise<void>): Promise<void> {
    try {
      if (!this.isServerOlder) return await current();
    } catch (error) {
      if (!isUnknownRoute(error)) throw error;
      this.isServerOlder = true;
      this.startOver();
      this.settings.log(
        'warn',
        'The server is older than this driver, so every event makes the driver list all its grants; upgrade the server, and then restart the driver',
      );
    }
    return older();
  }
}
