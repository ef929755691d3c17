import { z } from 'zod';
import type { Logger } from '../../ledger/logger.ts';
import { Refusal } from '../../model/refusal.ts';

const REPLY_WITHIN_MILLISECONDS = 5000;

const seconds = z.iso.datetime({ offset: true }).transform((text) => Math.floor(Date.parse(text) / 1000));

const reply = z.object({
  token: z.object({
    issued_at: seconds,
    expires_at: seconds,
    user: z.object({
      id: z.string().min(1),
      name: z.string(),
      domain: z.object({ id: z.string(), name: z.string() }),
    }),
    project: z.object({ id: z.string() }).optional(),
    roles: z.array(z.object({ name: z.string() })).default([]),
  }),
});

export type KeystoneToken = z.output<typeof reply>['token'];

/** Null if Keystone does not know the token. A token may validate itself, so Leasehold needs no account there. */
async function ask(url: string, secret: string): Promise<KeystoneToken | null> {
  const response = await fetch(`${url}/auth/tokens?nocatalog`, {
    headers: { accept: 'application/json', 'x-auth-token': secret, 'x-subject-token': secret },
    // A redirect would hand the token to another host.
    redirect: 'manual',
    signal: AbortSignal.timeout(REPLY_WITHIN_MILLISECONDS),
  });
  if (response.ok) return reply.parse(await response.json()).token;
  await response.body?.cancel();
  if (response.status === 401 || response.status === 404) return null;
  throw new Error(`It answered ${response.status}`);
}

export async function validate(url: string, secret: string, logger: Logger): Promise<KeystoneToken> {
  const token = await ask(url, secret).catch((error: Error) => {
    logger.warn('Keystone did not validate a token', { url, error: String(error.cause ?? error) });
    throw new Refusal(
      'unavailable',
      'Keystone does not answer, so this token cannot be checked; retry, or use a Leasehold token',
    );
  });
  if (token) return token;
  throw new Refusal('unauthenticated', 'Keystone does not know this token, or it has expired; get a new one');
}
