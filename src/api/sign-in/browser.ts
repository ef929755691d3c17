import type { Context } from 'hono';
import { formatInstant } from '../../model/instants.ts';
import { Refusal } from '../../model/refusal.ts';
import type { SessionReply } from '../../model/wire/sign-in.ts';
import { authenticator } from '../auth.ts';
import type { Services } from '../services.ts';
import { authorizationOf } from './session.ts';

function nobodyIfRefused(error: unknown): undefined {
  if (error instanceof Refusal && error.code === 'unauthenticated') return undefined;
  throw error;
}

export async function describeSession(c: Context, services: Services): Promise<SessionReply> {
  const { ledger, adminToken, oidc } = services;
  const me = await authenticator(
    ledger,
    adminToken,
  )(authorizationOf(c, services))
    .then(({ callerIn }) => ledger.read(callerIn))
    .catch(nobodyIfRefused);
  const now = await ledger.read((view) => formatInstant(view.now));
  return { me: me ?? null, now, hasIdentityProvider: oidc !== undefined };
}
