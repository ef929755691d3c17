// The `leasehold demo` command.

import { resolve } from 'node:path';
import { newSecret } from '../../../api/secrets.ts';
import type { Services } from '../../../api/services.ts';
import type { Client } from '../../../client/client.ts';
import { createClient, LeaseholdError } from '../../../client/index.ts';
import { signInLink } from '../../../client/sign-in.ts';
import type { Ledger } from '../../../ledger/ledger.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { DEFAULT_POLICY } from '../../../model/bounds.ts';
import { readLogin, saveLogin } from '../../../terminal/saved-login.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { siteApp } from '../../site.ts';
import { knowsToken } from '../first-admin.ts';
import { listen } from '../listener.ts';
import { createLogger } from '../logger.ts';
import { DEFAULT_HOST, DEFAULT_PORT, leasesInHeap, type StorageOptions } from '../options.ts';
import { startServer, stopSignal } from '../server.ts';
import { webhookOptionsIn } from '../webhooks.ts';
import { setUpLab, VISITOR, withClients } from './lab.ts';
import { describeEvent, suggestions, welcome } from './narration.ts';
import { bookSample, PAST_SECONDS, resetSample, simulateHistory, startScenario } from './sample.ts';

/** The site's clock. It is the real one, except while the demo simulates its history. */
export class DemoClock {
  private readonly real: () => number;
  simulatedTime: number | undefined;

  constructor(real: () => number) {
    this.real = real;
  }

  readonly now = (): number => this.simulatedTime ?? this.real();
}

/**
 * Turns a refusal into a warning. What a person booked in an earlier run may be in the sample's way, which is
 * no reason to stop.
 */
export async function unlessRefused(work: Promise<void>, logger: Logger): Promise<void> {
  await work.catch((error: unknown) => {
    if (!(error instanceof LeaseholdError)) throw error;
    logger.warn('Part of the sample was refused; remove the demo’s folder to start afresh', {
      cause: error.message,
    });
  });
}

/** Sets up the lab and its calendar through the API, before the server answers anyone else. Returns the visitor's token. */
export async function populateSite(services: Omit<Services, 'version'>, clock: DemoClock): Promise<string> {
  const { ledger, logger } = services;
  const adminToken = newSecret();
  const { request: fetch } = siteApp({ ...services, adminToken });
  const clientOf = (token: string): Client => createClient({ url: 'http://demo.invalid', token, fetch });
  const admin = clientOf(adminToken);
  const advanceClock = async (seconds: number): Promise<void> => {
    clock.simulatedTime = clock.now() + seconds;
    await ledger.tick();
  };
  const isNew = ledger.peek().state.seq === 0;
  if (isNew) clock.simulatedTime = clock.now() - PAST_SECONDS;
  await setUpLab(admin);
  await withClients(admin, clientOf, async (clients) => {
    if (isNew) await simulateHistory(clients, advanceClock);
    clock.simulatedTime = undefined;
    await resetSample(admin);
    await unlessRefused(bookSample(clients, clock.now()), logger);
  });
  const { token = '' } = await admin.tokens.create({ user: VISITOR, name: 'demo login' });
  return token;
}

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

async function runScenario(
  client: Client,
  terminal: Terminal,
  logger: Logger,
  signal: AbortSignal,
): Promise<void> {
  const { seq } = await client.leases.list({ limit: 1 });
  await unlessRefused(startScenario(client, terminal.now()), logger);
  for await (const event of client.events.follow({ after: seq }, { signal })) {
    const sentence = describeEvent(event);
    if (sentence) logger.info(sentence);
  }
}

/**
 * Runs the ordinary server on the embedded database, with a client that starts the scenario and describes its
 * events.
 */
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
    policy: { ...DEFAULT_POLICY, maxLiveLeases: leasesInHeap() },
    webhooks,
    logger: warnings,
    clock: clock.now,
    async prepare(ledger, adminTasks) {
      if (!(await isLoginFree(ledger, terminal))) configHome = dataDir;
      token = await populateSite(
        { ledger, adminTasks, logger: warnings, webhookGuard: webhooks.guard },
        clock,
      );
      await saveLogin(configHome ? { XDG_CONFIG_HOME: configHome } : terminal.env, { url, token });
    },
  });
  const scenario = new AbortController();
  try {
    const commands = suggestions(configHome);
    const { url: link } = await signInLink({ url, token });
    if (options.json) logger.info('Listening', { url, link, commands });
    else terminal.out(welcome(url, link, commands));
    await Promise.race([
      stopped,
      runScenario(createClient({ url, token }), terminal, logger, scenario.signal),
    ]);
  } finally {
    scenario.abort();
    await server.stop();
  }
}
