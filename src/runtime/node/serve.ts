// The `leasehold serve` command.

import { signInLink } from '../../client/sign-in.ts';
import type { Logger } from '../../ledger/logger.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { policyOf } from '../settings/policy.ts';
import { siteSettingsIn } from '../site.ts';
import { describeStorage, storageOf } from './database/open.ts';
import { ensureAdmin, followPort } from './first-admin.ts';
import { listen } from './listener.ts';
import { batchedWriter, createLogger } from './logger.ts';
import { mailSettingsIn } from './mail-settings.ts';
import type { ServeOptions } from './options.ts';
import { startServer, stopSignal } from './server.ts';
import { webhookOptionsIn } from './webhooks.ts';

/**
 * Tells the first administrator how to sign in. The link is a secret, so it is printed only in a log that is
 * formatted for a person.
 */
async function offerPage(url: string, token: string, isForPerson: boolean, logger: Logger): Promise<void> {
  const link = isForPerson ? await signInLink({ url, token }).catch(() => undefined) : undefined;
  if (link) logger.info(`Open the page at ${link.url} (it works once; "leasehold open" prints another)`);
  else logger.info('To sign in to the page, run "leasehold open"');
}

/** Serves until SIGTERM or SIGINT. */
export async function serve(options: ServeOptions, { env, out }: Terminal): Promise<void> {
  const format = options.json ? 'json' : (options.logFormat ?? (process.stdout.isTTY ? 'text' : 'json'));
  const logger = createLogger(options.logLevel, format, batchedWriter(out));
  const storage = storageOf(options, env);
  const webhooks = webhookOptionsIn(env);
  const site = siteSettingsIn(env, logger);
  const mail = mailSettingsIn(env);
  const stopped = stopSignal();
  const listener = await listen(options.host, options.port);
  const { url } = listener;
  logger.info('Opening the database', { database: describeStorage(storage) });
  let firstToken: string | undefined;
  const server = await startServer({
    listener,
    storage,
    logger,
    webhooks,
    mail,
    site,
    trustedProxies: options.trustedProxies,
    policy: policyOf(options),
    async prepare(ledger) {
      if (site.adminToken !== undefined) return;
      firstToken = await ensureAdmin(ledger, url, env, logger);
      if (storage.url === undefined) await followPort(ledger, url, env, logger);
    },
  });
  logger.info('Listening', { url });
  if (firstToken !== undefined) await offerPage(url, firstToken, format === 'text', logger);
  logger.info('Stopping', { signal: await stopped });
  await server.stop();
  logger.info('Stopped');
}
