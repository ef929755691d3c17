import { keystoneSettingsIn } from '../../api/keystone/settings.ts';
import { usageFailure } from '../../cli/failure.ts';
import type { Environment, Terminal } from '../../cli/terminal.ts';
import { type Flavor, parseFlavors } from '../../model/blazar/flavors.ts';
import { ensureAdmin, followPort } from './first-admin.ts';
import { listen } from './listener.ts';
import { createLogger } from './logger.ts';
import type { ServeOptions } from './options.ts';
import { ratesOf } from './rate-options.ts';
import { startServer } from './server.ts';
import { signInSettingsIn } from './sign-in.ts';
import { stopSignal } from './signals.ts';
import { describeStorage, storageOf } from './storage.ts';
import { webhookOptionsIn } from './webhooks/start.ts';

const SAFE_TOKEN_LENGTH = 20;

function adminTokenIn(env: Environment): string | undefined {
  const token = env.LEASEHOLD_ADMIN_TOKEN?.trim() || undefined;
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  throw usageFailure(
    'LEASEHOLD_ADMIN_TOKEN must be ASCII with no spaces, to fit in a header; make one with "openssl rand -hex 32"',
  );
}

function flavorsIn(env: Environment): Flavor[] {
  try {
    return parseFlavors(env.LEASEHOLD_BLAZAR_FLAVORS ?? '');
  } catch (error) {
    throw usageFailure(`LEASEHOLD_BLAZAR_FLAVORS: ${(error as Error).message}`);
  }
}

/** Serves until SIGTERM or SIGINT. */
export async function serve(options: ServeOptions, { env, out }: Terminal): Promise<void> {
  const format = options.json ? 'json' : (options.logFormat ?? (process.stdout.isTTY ? 'text' : 'json'));
  const logger = createLogger(options.logLevel, format, out);
  const storage = storageOf(options, env);
  const webhooks = webhookOptionsIn(env);
  const signIn = signInSettingsIn(env);
  const adminToken = adminTokenIn(env);
  const flavors = flavorsIn(env);
  const keystone = keystoneSettingsIn(env);
  if (adminToken && adminToken.length < SAFE_TOKEN_LENGTH) {
    logger.warn('LEASEHOLD_ADMIN_TOKEN is short enough to guess; make one with "openssl rand -hex 32"');
  }
  const stopped = stopSignal();
  const listener = await listen(options.host, options.port);
  const { url } = listener;
  logger.info('Opening the database', { database: describeStorage(storage) });
  const server = await startServer({
    listener,
    storage,
    logger,
    webhooks,
    signIn,
    adminToken,
    flavors,
    keystone,
    trustedProxies: options.trustedProxies,
    policy: {
      openCalendar: options.openCalendar,
      makeRoom: !options.neverMove,
      maxNoticeSeconds: options.maxNotice,
      maxMinRunSeconds: options.maxMinRun,
      ...ratesOf(options),
    },
    async prepare(ledger) {
      if (adminToken !== undefined) return;
      await ensureAdmin(ledger, url, env, logger);
      if (storage.url === undefined) await followPort(ledger, url, env, logger);
    },
  });
  logger.info('Listening', { url });
  logger.info('Stopping', { signal: await stopped });
  await server.stop();
  logger.info('Stopped');
}
