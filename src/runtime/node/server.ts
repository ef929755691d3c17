// Assembles a Node server from its database, ledger, background work and app, and stops them in order.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { performance } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { counter, gauge, type MetricFamily } from '../../api/prometheus.ts';
import type { Services } from '../../api/services.ts';
import type { Range } from '../../delivery/webhooks/addresses.ts';
import type { WebhookOptions } from '../../delivery/webhooks/consumers.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { openLedger } from '../../ledger/open.ts';
import type { Policy } from '../../model/bounds.ts';
import { type SiteSettings, siteApp } from '../site.ts';
import { startLedgerTicker, startMail, startWebhooks } from './background.ts';
import type { Storage } from './database/open.ts';
import { serveDatabase } from './database/served.ts';
import { type Listener, peerOf } from './listener.ts';
import type { MailSettings } from './mail-settings.ts';
import { smtpTransport } from './smtp.ts';

/**
 * The folder of the built page. The two paths lead there from a bundle in `dist/`, and from this source file.
 */
const FOLDER = ['./web/', '../../../dist/web/']
  .map((place) => new URL(place, import.meta.url))
  .find((url) => existsSync(new URL('index.html', url)));

const packedAssets = new Map<string, Uint8Array>();

async function plainFile(name: string): Promise<Uint8Array | undefined> {
  if (!FOLDER) return undefined;
  return readFile(new URL(name, FOLDER)).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' || error.code === 'ENAMETOOLONG' ? undefined : Promise.reject(error),
  );
}

/**
 * Returns a file of the page. An asset never changes under its name, so `NAME.gz` is compressed only once.
 */
export async function pageFile(name: string): Promise<Uint8Array | undefined> {
  if (!/^(assets\/.+|agent\.mjs)\.gz$/.test(name)) return plainFile(name);
  if (!packedAssets.has(name)) {
    const plain = await plainFile(name.slice(0, -'.gz'.length));
    if (plain) packedAssets.set(name, await promisify(gzip)(plain));
  }
  return packedAssets.get(name);
}

/**
 * Returns the process's metrics under the names that Prometheus's own clients use, so that common dashboards
 * find them.
 */
function processMetrics(): MetricFamily[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  return [
    counter('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6),
    gauge('process_resident_memory_bytes', 'Resident memory.', rss),
    gauge(
      'process_start_time_seconds',
      'When the process started, since 1970.',
      performance.timeOrigin / 1000,
    ),
    gauge('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', heapUsed),
    counter(
      'nodejs_eventloop_active_seconds_total',
      'Time for which the event loop was busy.',
      performance.eventLoopUtilization().active / 1000,
    ),
  ];
}

interface ServerSettings {
  readonly listener: Listener;
  readonly storage: Storage;
  readonly policy: Policy;
  readonly logger: Logger;
  readonly webhooks: WebhookOptions;
  readonly mail?: MailSettings | undefined;
  readonly site?: SiteSettings;
  readonly trustedProxies?: readonly Range[] | undefined;
  /** The default is the database's clock. */
  readonly clock?: () => number;
  /** Runs before the first request is answered. */
  readonly prepare: (ledger: Ledger, adminTasks: Services['adminTasks']) => Promise<void>;
}

interface Server {
  /** Ends the streams, answers the requests in flight, finishes their batch and closes the database. */
  stop(): Promise<void>;
}

/**
 * Starts a server on a listener. The caller binds the port first, so that a port which is taken is found
 * before anything is written.
 */
export async function startServer(settings: ServerSettings): Promise<Server> {
  const { listener, storage, policy, logger, webhooks, prepare } = settings;
  const shutdown = new AbortController();
  const closers: (() => Promise<void>)[] = [];

  async function stop(): Promise<void> {
    shutdown.abort();
    await listener.close();
    for (const close of closers.splice(0).reverse()) await close();
  }

  try {
    const { database, adminTasks, close } = await serveDatabase(storage, logger);
    closers.push(close);
    const ledger = await openLedger({
      database,
      logger,
      policy,
      newId: randomUUID,
      clock: settings.clock,
      // Unlike `performance.now`, the uptime runs on while the machine is suspended.
      steadyClock: settings.clock ? undefined : uptime,
      betweenRounds: listener.acceptWaiting,
    });
    closers.push(() => ledger.close());
    await prepare(ledger, adminTasks);
    // Mail starts before the first tick. Otherwise a site that has never sent mail would skip that tick's
    // events as history.
    if (settings.mail) closers.push(await startMail(ledger, logger, settings.mail));
    closers.push(startLedgerTicker(ledger, logger), startWebhooks(ledger, logger, webhooks));
    listener.answerWith(
      siteApp({
        ...settings.site,
        ledger,
        logger,
        webhookGuard: webhooks.guard,
        sendMail: settings.mail && smtpTransport(settings.mail),
        pageFile,
        adminTasks,
        processMetrics,
        peerOf,
        trustedProxies: settings.trustedProxies,
        shutdown: shutdown.signal,
      }).fetch,
    );
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * Resolves with the first SIGTERM or SIGINT. Later ones are ignored: Ctrl-C under npm arrives twice, once
 * from the terminal and once passed on, and stopping takes a bounded time anyway.
 */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.on('SIGTERM', resolve);
    process.on('SIGINT', resolve);
  });
}
