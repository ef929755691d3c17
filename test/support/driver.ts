import { join } from 'node:path';
import { createClient } from '../../src/client/index.ts';
import type { Backend } from '../../src/drivers/loop/backend.ts';
import { Reconciler } from '../../src/drivers/loop/reconciler.ts';
import { APP_URL } from './app.ts';
import { scratchFolder } from './scratch.ts';

/**
 * A driver on the app in process, which takes a round when the test says so. `link.isCut` takes the server away,
 * and `link.isOlder` hides the routes that the first release did not have. `link.calls` lists the requests.
 */
export async function openTestDriver(site, backend: Backend, { name = 'lab', isDryRun = false } = {}) {
  const { token } = await site.admin.tokens.create({ role: 'driver', driver: name });
  const link = { isCut: false, isOlder: false, calls: [] as string[] };
  const lines: string[] = [];
  const fetch = async (input, init) => {
    if (link.isCut) throw new Error('the link is cut');
    link.calls.push(`${init.method} ${new URL(input).pathname.split('/').at(-1)}`);
    return site.app.request(link.isOlder ? input.replace(/\/(changes|reports)\b/, '/unknown') : input, init);
  };
  const settings = {
    client: createClient({ url: APP_URL, token, fetch }),
    backend,
    stateFile: join(scratchFolder(), 'grants.json'),
    isDryRun,
    log: (_, message) => void lines.push(message),
    now: () => site.clock.now,
  };
  let reconciler = new Reconciler(settings);
  const consult = () =>
    reconciler.sync().catch((error) => {
      if (!link.isCut) throw error;
    });
  return {
    link,
    lines,
    settings,
    /** Reads the grants, enforces them, and reports. */
    async round() {
      await consult();
      await reconciler.enforce();
      await consult();
    },
    async restart() {
      reconciler = new Reconciler(settings);
      await reconciler.restore();
    },
  };
}
