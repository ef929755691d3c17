import { consoleLogger } from './logger.ts';
import type { Site } from './site.ts';
import { unavailable } from './unavailable.ts';

export { Site } from './site.ts';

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
