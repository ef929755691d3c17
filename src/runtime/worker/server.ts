import { migrations, page } from 'leasehold:files';
import { Dispatcher } from '../../delivery/dispatcher.ts';
import { webhookConsumers } from '../../delivery/webhooks/consumers.ts';
import { openLedger } from '../../ledger/open.ts';
import { localAdminTasks, withRefusals } from '../admin.ts';
import { connectServer, migrateServer, withoutTimeoutsAt } from '../postgres-server.ts';
import { siteApp } from '../site.ts';
import type { WorkerSettings } from './settings.ts';
import { type Alarm, startTicker } from './ticker.ts';

/** Cloudflare's clock stands still while code runs, so only this bounds how long a batch keeps the head locked. */
const BATCH_REQUESTS = 64;

export interface Server {
  fetch(request: Request): Response | Promise<Response>;
  tick(): Promise<void>;
}

/** Cloudflare sets this header itself, whatever the client sent. */
function peerOf(headers: unknown): string | undefined {
  return (headers as Headers).get('cf-connecting-ip') ?? undefined;
}

/**
 * Assembles the server inside the Durable Object. It has no way to stop, because Cloudflare simply drops the
 * object with its connections, and that loses nothing.
 */
export async function startServer(settings: WorkerSettings, alarm: Alarm): Promise<Server> {
  const { databaseUrl, logger, policy, site, webhooks } = settings;
  const database = await connectServer(databaseUrl);
  try {
    await migrateServer(databaseUrl, migrations);
    const ledger = await openLedger({
      database,
      logger,
      policy,
      newId: () => crypto.randomUUID(),
      // Cloudflare keeps this clock, so it does not step with the database's.
      steadyClock: () => Date.now() / 1000,
      batchRequests: BATCH_REQUESTS,
    });
    const own = localAdminTasks({
      withoutTimeouts: (work) => withoutTimeoutsAt(databaseUrl, work),
      migrations,
      hasSingleSession: false,
    });
    const adminTasks = withRefusals(own, logger);
    const app = siteApp({
      ...site,
      ledger,
      logger,
      webhookGuard: webhooks.guard,
      peerOf,
      pageFile,
      adminTasks,
    });
    const dispatcher = new Dispatcher({
      ledger,
      logger,
      consumersIn: (view) => webhookConsumers(view, webhooks),
    });
    return {
      fetch: (request) => app.fetch(request, request.headers),
      tick: startTicker(ledger, dispatcher, alarm, logger),
    };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** There is no `NAME.gz`, since Cloudflare compresses replies by itself. */
async function pageFile(name: string): Promise<Uint8Array | undefined> {
  return Object.hasOwn(page, name) ? new TextEncoder().encode(page[name]) : undefined;
}
