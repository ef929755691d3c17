import { Dispatcher } from '../../../delivery/dispatcher.ts';
import { Courier } from '../../../delivery/mail/courier.ts';
import { openMailFeed } from '../../../delivery/mail/feed.ts';
import type { Ledger } from '../../../ledger/ledger.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { startTicker } from '../ticker.ts';
import type { MailSettings } from './settings.ts';
import { smtpTransport } from './smtp.ts';

/** Fills the outbox and empties it, each second, until the returned function is called. */
export async function startMail(
  ledger: Ledger,
  logger: Logger,
  mail: MailSettings,
): Promise<() => Promise<void>> {
  const feed = await openMailFeed(ledger);
  const dispatcher = new Dispatcher({ ledger, logger, feedsIn: () => [feed] });
  const courier = new Courier({ ledger, logger, transport: smtpTransport(mail), style: mail.style });
  const [stopFilling, stopSending] = [startTicker(dispatcher, logger), startTicker(courier, logger)];
  const { host, port, tls } = mail.server;
  logger.info('Mail is on; "leasehold test-mail ADDRESS" tries it', {
    host,
    port,
    tls,
    from: mail.from.address,
  });
  return async () => {
    await Promise.all([stopFilling().then(() => dispatcher.close()), courier.close(stopSending)]);
  };
}
