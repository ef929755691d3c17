import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import * as oidc from 'openid-client';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { DeviceCodeReply, DeviceProgressReply } from '../../model/wire/credentials.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { admitExternalIdentity } from '../../scheduler/commands/people/external-identities.ts';
import type { Services } from '../services.ts';
import { type Issuer, refusalCodeOf, type Tokens } from './issuer.ts';
import { cookieOptions, sessionToken, startSession } from './session.ts';

export const CALLBACK_PATH = '/auth/callback';
const LANDING_PATH = '/';
const FINISH_WITHIN_SECONDS = 600;
/**
 * Matches a path on this site. `//host` and `/\host` are left out, because a browser would read them as
 * another site.
 */
const OWN_PATH = /^\/(?!\/)[!-[\]-~]{0,999}$/;

/**
 * A sign-in attempt is kept in a cookie, so any process can finish it. Each attempt has its own cookie, for
 * people with many tabs.
 */
function cookieFor(state: string): string {
  return `leasehold-sign-in-${state.slice(0, 8)}`;
}

function checkedPath(path: string): string {
  if (OWN_PATH.test(path)) return path;
  throw invalid(
    'returnTo',
    'give a percent-encoded path on this site, such as /docs, of at most 1000 characters',
  );
}

/** Sends the browser to the issuer. */
export async function beginCodeFlow(c: Context, issuer: Issuer, { publicUrl }: Services): Promise<Response> {
  const returnTo = checkedPath(c.req.query('returnTo') || LANDING_PATH);
  const { client } = await issuer.discovered();
  const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
  const url = oidc.buildAuthorizationUrl(client, {
    redirect_uri: publicUrl + CALLBACK_PATH,
    scope: issuer.settings.scopes,
    state,
    nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
  const attempt = [state, nonce, verifier, returnTo].join(' ');
  setCookie(c, cookieFor(state), attempt, { ...cookieOptions(publicUrl), maxAge: FINISH_WITHIN_SECONDS });
  return c.redirect(url.href);
}

function notSignedIn(cause: string, { publicUrl }: Services): Refusal {
  return new Refusal('unauthenticated', `${cause}; start again at ${publicUrl}/auth/login`);
}

/** Takes the browser back from the issuer, and starts its session. */
export async function finishCodeFlow(c: Context, issuer: Issuer, services: Services): Promise<Response> {
  const { publicUrl } = services;
  const options = cookieOptions(publicUrl);
  const state = c.req.query('state') ?? '';
  const attempt = getCookie(c, cookieFor(state), options.prefix);
  const [expectedState, expectedNonce, pkceCodeVerifier, returnTo] = attempt?.split(' ') ?? [];
  if (returnTo === undefined || state !== expectedState)
    throw notSignedIn('This sign-in did not begin in this browser, or took too long', services);
  const landing = publicUrl + checkedPath(returnTo);
  const { client } = await issuer.discovered();
  const url = new URL(publicUrl + CALLBACK_PATH + new URL(c.req.url).search);
  const tokens = await oidc
    .authorizationCodeGrant(client, url, { expectedState, expectedNonce, pkceCodeVerifier })
    .catch((error) => {
      const code = refusalCodeOf(error);
      if (code === 'access_denied') throw notSignedIn('The identity provider did not let you in', services);
      if (code === 'invalid_grant') throw notSignedIn('This sign-in has been used, or has expired', services);
      throw issuer.unavailable(error);
    });
  const identity = await issuer.signedIn(tokens);
  await startSession(c, services, (draft) => admitExternalIdentity(draft, identity).name);
  deleteCookie(c, cookieFor(state), options);
  return c.redirect(landing);
}

// In the device flow the server talks to the issuer for the command line. So the command line needs no client
// secret, and keeps none of the issuer's tokens.

const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
/** This is the default of RFC 8628. */
const POLL_EVERY_SECONDS = 5;

function notOffered(): Refusal {
  return new Refusal(
    'not-found',
    'The identity provider offers this site no device flow; log in with a token',
  );
}

/** With PKCE the verifier travels inside the device code, so that any process can finish the flow. */
const CODE_WITH_VERIFIER = /^pkce\.([\w-]+)\.(.+)$/s;

/** PKCE is not part of RFC 8628, so it is used only when the issuer refuses without it, as Keycloak can. */
async function authorizeDevice(
  client: oidc.Configuration,
  scope: string,
): Promise<oidc.DeviceAuthorizationResponse> {
  try {
    return await oidc.initiateDeviceAuthorization(client, { scope });
  } catch (error) {
    if (refusalCodeOf(error) !== 'invalid_request') throw error;
  }
  const verifier = oidc.randomPKCECodeVerifier();
  const reply = await oidc.initiateDeviceAuthorization(client, {
    scope,
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
  return { ...reply, device_code: `pkce.${verifier}.${reply.device_code}` };
}

export async function beginDeviceFlow(issuer: Issuer): Promise<DeviceCodeReply> {
  const { client } = await issuer.discovered();
  if (!client.serverMetadata().device_authorization_endpoint) throw notOffered();
  const reply = await authorizeDevice(client, issuer.settings.scopes).catch((error) => {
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
  // The last code in each test below is Entra's.
  if (code === 'access_denied' || code === 'authorization_declined')
    throw new Refusal('unauthenticated', 'The sign-in was declined; run "leasehold login" to try again');
  if (code === 'expired_token' || code === 'invalid_grant' || code === 'bad_verification_code')
    throw new Refusal('unauthenticated', 'The code has expired or been used; run "leasehold login" again');
  throw issuer.unavailable(error);
}

/** Asks the issuer once. If the person has agreed, the reply has a session's token. */
export async function pollDeviceFlow(
  issuer: Issuer,
  services: Services,
  deviceCode: string,
): Promise<DeviceProgressReply> {
  const { client } = await issuer.discovered();
  const [, verifier, code = deviceCode] = CODE_WITH_VERIFIER.exec(deviceCode) ?? [];
  const parameters = { device_code: code, ...(verifier && { code_verifier: verifier }) };
  let tokens: Tokens;
  try {
    tokens = await oidc.genericGrantRequest(client, DEVICE_GRANT, parameters);
  } catch (error) {
    return progressAfter(issuer, error);
  }
  const identity = await issuer.signedIn(tokens);
  const { secret, token } = await sessionToken(
    services,
    'command-line session',
    (draft) => admitExternalIdentity(draft, identity).name,
  );
  return { status: 'done', token: secret, expires: instantOrNull(token.expiresAt) };
}
