// Starts the work that a Node server does each second: the ledger's tick, webhooks and mail.

import { schedule } from 'node-cron';
import { Dispatcher } from '../../delivery/dispatcher.ts';
import { openMailConsumer } from '../../delivery/mail/consumer.ts';
import { MailSender } from '../../delivery/mail/sender.ts';
import { type WebhookOptions, webhookConsumers } from '../../delivery/webhooks/consumers.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { loggedTick } from '../logged-tick.ts';
import type { MailSettings } from './mail-settings.ts';
import { smtpTransport } from './smtp.ts';

const EVERY_SECOND = '* * * * * *';

/** Ticks each second until the returned function is called. A failed tick is logged, and the next one runs. */
export function startTicker(
  ledger: Pick<Ledger, 'tick'>,
  logger: Logger,
  onDue?: (tick: () => void) => () => void,
): () => Promise<void> {
  const attempt = loggedTick(() => ledger.tick(), logger);
  let running: Promise<unknown> | null = null;

  function tick(): void {
    running ??= attempt().finally(() => {
      running = null;
    });
  }

  const task = schedule(EVERY_SECOND, tick, { timezone: 'UTC', suppressMissedWarning: true });
  // node-cron skips a second in which the process was busy, but the work that fell due then must still run.
  task.on('execution:missed', tick);
  const stopListening = onDue?.(tick);
  tick();
  return async () => {
    stopListening?.();
    await task.destroy();
    await running;
  };
}

/** Ticks the ledger each second, and at once after a change that has left work due, such as repairs. */
export function startLedgerTicker(ledger: Ledger, logger: Logger): () => Promise<void> {
  return startTicker(ledger, logger, (tick) =>
    ledger.subscribe(() => {
      const { state, now } = ledger.peek();
      if (state.agenda.next <= now) tick();
    }),
  );
}

/**
 * Changes are collected for this long, so that a busy site does not look for deliveries after every batch.
 */
const GATHER_MILLISECONDS = 100;

/** Delivers webhooks soon after each change, and each second, until the returned function is called. */
export function startWebhooks(ledger: Ledger, logger: Logger, webhooks: WebhookOptions): () => Promise<void> {
  const dispatcher = new Dispatcher({
    ledger,
    logger,
    consumersIn: (view) => webhookConsumers(view, webhooks),
  });
  const stopTicker = startTicker(dispatcher, logger);
  let timer: NodeJS.Timeout | undefined;
  const unsubscribe = ledger.subscribe(() => {
    if (ledger.peek().state.records.subscriptions.size === 0) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      // The ticker tries again within a second, and reports what is wrong.
      dispatcher.tick().catch(() => {});
    }, GATHER_MILLISECONDS);
  });
  return async () => {
    unsubscribe();
    clearTimeout(timer);
    await stopTicker();
    await dispatcher.close();
  };
}

/** Fills the outbox and empties it, each second, until the returned function is called. */
export async function startMail(
  ledger: Ledger,
  logger: Logger,
  mail: MailSettings,
): Promise<() => Promise<void>> {
  const consumer = await openMailConsumer(ledger);
  const dispatcher = new Dispatcher({ ledger, logger, consumersIn: () => [consumer] });
  const sender = new MailSender({ ledger, logger, transport: smtpTransport(mail), style: mail.style });
  const [stopFilling, stopSending] = [startTicker(dispatcher, logger), startTicker(sender, logger)];
  const { host, port, tls } = mail.server;
  logger.info('Mail is on; "leasehold test-mail ADDRESS" tries it', {
    host,
    port,
    tls,
    from: mail.from.address,
  });
  return async () => {
    await Promise.all([stopFilling().then(() => dispatcher.close()), sender.close(stopSending)]);
  };
}
