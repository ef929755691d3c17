import * as oidc from 'openid-client';
import { Refusal } from '../../model/refusal.ts';
import type { DeviceCodeReply, DeviceProgressReply } from '../../model/wire/credentials.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { admitOutsider } from '../../scheduler/commands/people/outsiders.ts';
import type { Services } from '../services.ts';
import { type Issuer, refusalCodeOf, type Tokens } from './issuer.ts';
import { sessionToken } from './session.ts';

// The server speaks to the issuer for the command line, which thus needs no client secret and keeps no token of the issuer's.

const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
/** RFC 8628's default. */
const POLL_EVERY_SECONDS = 5;

function notOffered(): Refusal {
  return new Refusal(
    'not-found',
    'The identity provider offers this site no device flow; log in with a token',
  );
}

export async function beginDeviceFlow(issuer: Issuer): Promise<DeviceCodeReply> {
  const { client } = await issuer.discovered();
  if (!client.serverMetadata().device_authorization_endpoint) throw notOffered();
  const reply = await oidc
    .initiateDeviceAuthorization(client, { scope: issuer.settings.scopes })
    .catch((error) => {
      throw refusalCodeOf(error) === 'unauthorized_client' ? notOffered() : issuer.unavailable(error);
    });
  return {
    deviceCode: reply.device_code,
    userCode: reply.user_code,
    url: reply.verification_uri_complete ?? reply.verification_uri,
    expiresInSeconds: reply.expires_in,
    intervalSeconds: reply.interval ?? POLL_EVERY_SECONDS,
  };
}

function progressAfter(issuer: Issuer, error: unknown): DeviceProgressReply {
  const code = refusalCodeOf(error);
  if (code === 'authorization_pending') return { status: 'waiting' };
  if (code === 'slow_down') return { status: 'slow-down' };
  if (code === 'access_denied')
    throw new Refusal('unauthenticated', 'The sign-in was declined; run "leasehold login" to try again');
  if (code === 'expired_token' || code === 'invalid_grant')
    throw new Refusal('unauthenticated', 'The code has expired or been used; run "leasehold login" again');
  throw issuer.unavailable(error);
}

/** Asks the issuer once. When the person has agreed, they get a session's token. */
export async function pollDeviceFlow(
  issuer: Issuer,
  services: Services,
  deviceCode: string,
): Promise<DeviceProgressReply> {
  const { client } = await issuer.discovered();
  let tokens: Tokens;
  try {
    tokens = await oidc.genericGrantRequest(client, DEVICE_GRANT, { device_code: deviceCode });
  } catch (error) {
    return progressAfter(issuer, error);
  }
  const outsider = await issuer.signedIn(tokens);
  const { secret, token } = await sessionToken(
    services,
    'command-line session',
    (draft) => admitOutsider(draft, outsider).name,
  );
  return { status: 'done', token: secret, expires: instantOrNull(token.expiresAt) };
}
