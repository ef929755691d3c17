import { Dispatcher } from '../../../delivery/dispatcher.ts';
import { type WebhookOptions, webhookFeeds } from '../../../delivery/webhooks/feeds.ts';
import { Guard } from '../../../delivery/webhooks/guard.ts';
import type { Ledger } from '../../../ledger/ledger.ts';
import type { Logger } from '../../../ledger/logger.ts';
import type { Environment } from '../../../terminal/terminal.ts';
import { allowListIn } from '../../settings/webhooks.ts';
import { startTicker } from '../ticker.ts';
import { SYSTEM_NETWORK } from './network.ts';
import { senderOver } from './sender.ts';

/** Changes gather for this long, so that a busy site does not look for deliveries after every batch. */
const GATHER_MILLISECONDS = 100;

export function webhookOptionsIn(env: Environment, { resolve, connect } = SYSTEM_NETWORK): WebhookOptions {
  return { guard: new Guard(allowListIn(env), resolve), send: senderOver(connect) };
}

/** Delivers soon after each change, and each second, until the returned function is called. */
export function startDelivery(ledger: Ledger, logger: Logger, webhooks: WebhookOptions): () => Promise<void> {
  const dispatcher = new Dispatcher({ ledger, logger, feedsIn: (view) => webhookFeeds(view, webhooks) });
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
