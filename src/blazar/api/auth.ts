import type { Context } from 'hono';
import { auth as basicAuth } from 'hono/utils/basic-auth';
import type { Credential } from '../../api/auth.ts';
import { Refusal } from '../../model/refusal.ts';

/** The native API's way in, given what would be its `Authorization` header. */
export type SignIn = (c: Context, authorization: string) => Promise<Credential>;

/** The clients send `X-Auth-Token`, or with `http_basic` a password. */
function tokenIn({ req }: Context): string | undefined {
  const bearer = /^Bearer +(.+)/i.exec(req.header('authorization') ?? '')?.[1];
  return req.header('x-auth-token') || basicAuth(req.raw)?.password || bearer;
}

/** Turns a request's `X-Auth-Token` into a credential. */
export async function credentialOf(c: Context, signIn: SignIn): Promise<Credential> {
  const token = tokenIn(c);
  if (!token) throw new Refusal('unauthenticated', 'Send your token in the header "X-Auth-Token"');
  const credential = await signIn(c, `Bearer ${token}`);
  if (credential.hint.driver === undefined) return credential;
  throw new Refusal(
    'forbidden',
    "A driver's token reaches only its own grants and providers; use another token",
  );
}
