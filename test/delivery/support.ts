import { onTestFinished } from 'vitest';
import type { Client } from '../../src/client/client.ts';
import type { SubscriptionRequest } from '../../src/client/index.ts';
import { Dispatcher } from '../../src/delivery/dispatcher.ts';
import { webhookConsumers } from '../../src/delivery/webhooks/consumers.ts';
import { openTestApp } from '../support/app.ts';
import { startReceiver } from '../support/receiver.ts';

/** The app, with a dispatcher that the test runs round by round. */
export async function openWebhooks(timeoutSeconds?: number) {
  const site = await openTestApp();

  function newDispatcher() {
    const made = new Dispatcher({
      ledger: site.ledger,
      logger: site.logger,
      consumersIn: (view) => webhookConsumers(view, { ...site.webhooks, timeoutSeconds }),
    });
    onTestFinished(() => made.close());
    return made;
  }

  const dispatcher = newDispatcher();

  async function deliver(afterSeconds = 0, by = dispatcher) {
    await site.advance(afterSeconds);
    await by.tick();
    await by.settled();
  }

  /** Subscribes a new receiver, under `host` if one is given. */
  async function subscribe(owner: Client, request: Partial<SubscriptionRequest> = {}, host = '127.0.0.1') {
    const receiver = await startReceiver();
    site.network.ports.add(receiver.port);
    const url = `http://${host}:${receiver.port}/in?a=1`;
    const { id, secret } = await owner.subscriptions.create({ url, ...request });
    const status = async () => (await owner.subscriptions.get(id)).delivery;
    return Object.assign(receiver, { id, secret: secret!, status });
  }

  return { ...site, dispatcher, newDispatcher, deliver, subscribe };
}
