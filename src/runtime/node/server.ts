import { randomUUID } from 'node:crypto';
import type { Services } from '../../api/services.ts';
import type { Range } from '../../delivery/webhooks/addresses.ts';
import type { WebhookOptions } from '../../delivery/webhooks/feeds.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { openLedger } from '../../ledger/open.ts';
import type { Policy } from '../../model/bounds.ts';
import type { SiteSettings } from '../settings/site.ts';
import { siteApp } from '../site-app.ts';
import { serveDatabase } from './database/served.ts';
import { type Listener, peerOf } from './http/listener.ts';
import type { MailSettings } from './mail/settings.ts';
import { startMail } from './mail/start.ts';
import { pageFile } from './page-files.ts';
import { processMetrics } from './process-metrics.ts';
import type { Storage } from './storage.ts';
import { startTicker } from './ticker.ts';
import { startDelivery } from './webhooks/start.ts';

interface ServerSettings {
  readonly listener: Listener;
  readonly storage: Storage;
  readonly policy: Policy;
  readonly logger: Logger;
  readonly webhooks: WebhookOptions;
  readonly mail?: MailSettings | undefined;
  readonly site?: SiteSettings;
  readonly trustedProxies?: readonly Range[] | undefined;
  /** Default: the database's. */
  readonly clock?: () => number;
  /** Runs before the first request is answered. */
  readonly prepare: (ledger: Ledger, upkeep: Services['upkeep']) => Promise<void>;
}

interface Server {
  /** Ends the streams, answers the requests in flight, finishes their batch and closes the database. */
  stop(): Promise<void>;
}

/** Takes over a listener, whose port was bound first so that a taken one is found before anything is written. */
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
    const { database, upkeep, close } = await serveDatabase(storage, logger);
    closers.push(close);
    const ledger = await openLedger({
      database,
      logger,
      policy,
      newId: randomUUID,
      clock: settings.clock,
      betweenTurns: listener.acceptWaiting,
    });
    closers.push(() => ledger.close());
    await prepare(ledger, upkeep);
    // Before the first tick, whose events a site that has had no mail would otherwise take for history.
    if (settings.mail) closers.push(await startMail(ledger, logger, settings.mail));
    closers.push(startTicker(ledger, logger), startDelivery(ledger, logger, webhooks));
    listener.answerWith(
      siteApp({
        ...settings.site,
        ledger,
        logger,
        webhookGuard: webhooks.guard,
        pageFile,
        upkeep,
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
