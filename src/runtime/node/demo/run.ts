import { resolve } from 'node:path';
import { signInLink } from '../../../client/browser-session.ts';
import type { Client } from '../../../client/client.ts';
import { createClient } from '../../../client/index.ts';
import type { Ledger } from '../../../ledger/ledger.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { DEFAULT_POLICY } from '../../../model/bounds.ts';
import { readLogin, saveLogin } from '../../../terminal/saved-login.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { knowsToken } from '../first-admin.ts';
import { listen } from '../http/listener.ts';
import { createLogger } from '../logger.ts';
import { DEFAULT_HOST, DEFAULT_PORT, type StorageOptions } from '../options.ts';
import { startServer } from '../server.ts';
import { stopSignal } from '../signals.ts';
import { webhookOptionsIn } from '../webhooks/start.ts';
import { DemoClock, furnish, unlessRefused } from './furnish.ts';
import { beginStory } from './sample.ts';
import { tell } from './story.ts';
import { suggestions, welcome } from './welcome.ts';

interface DemoOptions extends StorageOptions {
  readonly port?: number;
  readonly json?: true;
}

/** Whether the saved login is absent or the demo's own, so that nothing is lost by replacing it. */
async function isLoginFree(ledger: Ledger, { env }: Terminal): Promise<boolean> {
  return readLogin(env).then(
    (saved) => saved === null || knowsToken(ledger, saved.token),
    () => false,
  );
}

async function play(client: Client, terminal: Terminal, logger: Logger, signal: AbortSignal): Promise<void> {
  const { seq } = await client.leases.list({ limit: 1 });
  await unlessRefused(beginStory(client, terminal.now()), logger);
  for await (const event of client.events.follow({ after: seq }, { signal })) {
    const sentence = tell(event);
    if (sentence) logger.info(sentence);
  }
}

/** The ordinary server, always on the embedded database, with a client that plays the sample and tells of it. */
export async function runDemo(options: DemoOptions, terminal: Terminal): Promise<void> {
  const format = options.json ? 'json' : 'text';
  const logger = createLogger('info', format, terminal.out);
  const dataDir = resolve(options.dataDir);
  const warnings = createLogger('warn', format, terminal.out);
  const clock = new DemoClock(terminal.now);
  const stopped = stopSignal();
  const webhooks = webhookOptionsIn(terminal.env);
  const listener = await listen(DEFAULT_HOST, options.port ?? DEFAULT_PORT).catch((error: unknown) => {
    if (options.port !== undefined) throw error;
    return listen(DEFAULT_HOST, 0);
  });
  const { url } = listener;
  let configHome: string | undefined;
  let token = '';
  logger.info(`Opening the database in ${options.dataDir}; a first start takes a few seconds`);
  const server = await startServer({
    listener,
    storage: { dataDir },
    policy: DEFAULT_POLICY,
    webhooks,
    logger: warnings,
    clock: clock.now,
    async prepare(ledger, upkeep) {
      if (!(await isLoginFree(ledger, terminal))) configHome = dataDir;
      token = await furnish({ ledger, upkeep, logger: warnings, webhookGuard: webhooks.guard }, clock);
      await saveLogin(configHome ? { XDG_CONFIG_HOME: configHome } : terminal.env, { url, token });
    },
  });
  const playing = new AbortController();
  try {
    const commands = suggestions(configHome);
    const { url: link } = await signInLink({ url, token });
    if (options.json) logger.info('Listening', { url, link, commands });
    else terminal.out(welcome(url, link, commands));
    await Promise.race([stopped, play(createClient({ url, token }), terminal, logger, playing.signal)]);
  } finally {
    playing.abort();
    await server.stop();
  }
}
