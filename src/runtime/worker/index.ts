// The entry point on Cloudflare Workers. It passes every request and cron trigger to one Durable Object.

import { DurableObject } from 'cloudflare:workers';
import { Context } from 'hono';
import { problemResponse } from '../../api/http/refusals.ts';
import { describeError } from '../../ledger/failures.ts';
import { consoleLogger } from '../../ledger/logger.ts';
import { NewerSchema } from '../../ledger/migrate.ts';
import { ParseError, Refusal } from '../../model/refusal.ts';
import { type Server, startServer } from './server.ts';
import { type Variables, workerSettingsIn } from './settings.ts';
import { Alarm } from './ticker.ts';

/** Returns a 503 in the app's format, for when there is no app to ask. */
function unavailable(request: Request, detail: string): Response {
  return problemResponse(new Context(request), new Refusal('unavailable', detail));
}

const RESTART_MILLISECONDS = 5000;

/**
 * Returns the reason that a client is given for a failed start. The database's own errors name its host and
 * user, so those are only logged.
 */
function explain(error: unknown): string {
  return error instanceof ParseError || error instanceof Refusal || error instanceof NewerSchema
    ? error.message
    : 'The Worker cannot use the PostgreSQL database at DATABASE_URL; "npx wrangler tail" shows why';
}

/** A body that is still on its way to the object when the reply leaves would break the client's connection. */
async function discardUnread({ body }: Request): Promise<void> {
  if (body && !body.locked) await body.pipeTo(new WritableStream()).catch(() => {});
}

/** The Durable Object. It is one more server process of the site, and stores nothing but its alarm. */
export class Site extends DurableObject<Variables> {
  private readonly nextAlarm = new Alarm(this.ctx.storage);
  private starting: Promise<Server> | undefined;

  async fetch(request: Request): Promise<Response> {
    const response = await this.started().then(
      (server) => server.fetch(request),
      (error: unknown) => unavailable(request, explain(error)),
    );
    await discardUnread(request);
    return response;
  }

  /** The cron trigger calls this method, which also sets the alarm again if it was lost. */
  async tick(): Promise<void> {
    await (await this.started()).tick();
  }

  async alarm(): Promise<void> {
    this.nextAlarm.hasRung();
    await this.tick().catch(() => this.nextAlarm.ringWithin(RESTART_MILLISECONDS));
  }

  /**
   * Starts the server once. Requests that arrive during a start share its outcome, and a request after a
   * failed start tries again.
   */
  private started(): Promise<Server> {
    this.starting ??= this.start().catch((error: unknown) => {
      this.starting = undefined;
      consoleLogger('error').error('The start failed', { error: describeError(error) });
      throw error;
    });
    return this.starting;
  }

  private async start(): Promise<Server> {
    return startServer(workerSettingsIn(this.env), this.nextAlarm);
  }
}

interface Bindings {
  readonly SITE: { getByName(name: string): Pick<Site, 'fetch' | 'tick'> };
}

/** There is one calendar, so every request and every tick goes to one object. */
function siteOf({ SITE }: Bindings): Pick<Site, 'fetch' | 'tick'> {
  return SITE.getByName('site');
}

export default {
  async fetch(request: Request, bindings: Bindings): Promise<Response> {
    try {
      return await siteOf(bindings).fetch(request);
    } catch (error) {
      // Cloudflare restarts an object on each deployment, and turns requests away from an overloaded one.
      consoleLogger('error').error('The Durable Object did not answer', { error: String(error) });
      return unavailable(
        request,
        'The server is restarting or overloaded; retry shortly. If you asked for a change, it may have been made, so send the same Idempotency-Key',
      );
    }
  },
  scheduled: (_trigger: unknown, bindings: Bindings): Promise<void> => siteOf(bindings).tick(),
};
