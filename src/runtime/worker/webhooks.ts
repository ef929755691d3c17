import type { AllowList } from '../../delivery/webhooks/addresses.ts';
import type { Post, WebhookOptions } from '../../delivery/webhooks/feeds.ts';
import { Guard } from '../../delivery/webhooks/guard.ts';

async function send({ url, headers, body }: Post, signal: AbortSignal): Promise<number> {
  const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' }).catch(
    () => {
      throw new Error('The connection failed');
    },
  );
  await response.body?.cancel();
  return response.status;
}

/** `fetch` looks a name up by itself, so the guard gets no resolver. */
export function webhookOptionsFor(allowed: AllowList): WebhookOptions {
  return { guard: new Guard(allowed, null), send };
}
