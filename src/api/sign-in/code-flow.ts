import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import * as oidc from 'openid-client';
import { invalid, Refusal } from '../../model/refusal.ts';
import { admitOutsider } from '../../scheduler/commands/people/outsiders.ts';
import type { Services } from '../services.ts';
import { type Issuer, refusalCodeOf } from './issuer.ts';
import { cookieOptions, startSession } from './session.ts';

export const CALLBACK_PATH = '/auth/callback';
const LANDING_PATH = '/';
const FINISH_WITHIN_SECONDS = 600;
/** A browser would read `//host` and `/\host` as another site. */
const OWN_PATH = /^\/(?!\/)[!-[\]-~]{0,999}$/;

/** The browser carries an attempt, so any process can finish it. Each has its own cookie, for people with many tabs. */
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
  const outsider = await issuer.signedIn(tokens);
  await startSession(c, services, (draft) => admitOutsider(draft, outsider).name);
  deleteCookie(c, cookieFor(state), options);
  return c.redirect(landing);
}
