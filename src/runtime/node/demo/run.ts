import { resolve } from 'node:path';
import { newSecret } from '../../../api/secrets.ts';
import { readLogin, saveLogin } from '../../../cli/saved-login.ts';
import type { Terminal } from '../../../cli/terminal.ts';
import { type Client, createClient, LeaseholdError } from '../../../client/index.ts';
import type { Ledger } from '../../../ledger/ledger.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { DEFAULT_POLICY } from '../../../model/bounds.ts';
import { knowsToken, storeAdminToken } from '../first-admin.ts';
import { listen } from '../listener.ts';
import { createLogger } from '../logger.ts';
import { DEFAULT_HOST, DEFAULT_PORT, type StorageOptions } from '../options.ts';
import { startServer } from '../server.ts';
import { stopSignal } from '../signals.ts';
import { webhookOptionsIn } from '../webhooks/start.ts';
import { bookSample, resetSample } from './sample.ts';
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
  await resetSample(client);
  const { seq } = await client.leases.list({ limit: 1 });
  await bookSample(client, terminal.now()).catch((error: unknown) => {
    if (!(error instanceof LeaseholdError)) throw error;
    logger.warn('Part of the sample was refused; remove the demo’s folder to start afresh', {
      cause: error.message,
    });
  });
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
  const token = newSecret();
  const stopped = stopSignal();
  const webhooks = webhookOptionsIn(terminal.env);
  const listener = await listen(DEFAULT_HOST, options.port ?? DEFAULT_PORT).catch((error: unknown) => {
    if (options.port !== undefined) throw error;
    return listen(DEFAULT_HOST, 0);
  });
  const { url } = listener;
  let configHome: string | undefined;
  logger.info(`Opening the database in ${options.dataDir}; a first start takes a few seconds`);
  const server = await startServer({
    listener,
    storage: { dataDir },
    policy: DEFAULT_POLICY,
    webhooks,
    logger: createLogger('warn', format, terminal.out),
    async prepare(ledger) {
      if (!(await isLoginFree(ledger, terminal))) configHome = dataDir;
      await storeAdminToken(ledger, 'demo', token);
      await saveLogin(configHome ? { XDG_CONFIG_HOME: configHome } : terminal.env, { url, token });
    },
  });
  const commands = suggestions(configHome);
  if (options.json) logger.info('Listening', { url, commands });
  else terminal.out(welcome(url, commands));
  const playing = new AbortController();
  try {
    await Promise.race([stopped, play(createClient({ url, token }), terminal, logger, playing.signal)]);
  } finally {
    playing.abort();
    await server.stop();
  }
}
