import type { Context, Hono } from 'hono';
import { Refusal } from '../../model/refusal.ts';
import { devicePollRequest, mailLinkRequest } from '../../model/wire/credentials.ts';
import type { Recogniser } from '../auth.ts';
import type { ConcurrencyLimiter } from '../http/concurrency-limits.ts';
import type { RateLimiter } from '../http/rate-limits.ts';
import { readBody } from '../http/request.ts';
import type { Services } from '../services.ts';
import { beginSession, describeLink, describeSession, makeLink } from './browser.ts';
import { bearerRecogniser } from './external-tokens.ts';
import { beginCodeFlow, beginDeviceFlow, CALLBACK_PATH, finishCodeFlow, pollDeviceFlow } from './flows.ts';
import { Issuer } from './issuer.ts';
import { requestMailedLink } from './mailed-link.ts';
import { endSession } from './session.ts';

/** A route under `/auth`. Each one checks for itself whatever secret it takes. */
interface SignInRoute {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  handle(
    c: Context,
    services: Services,
    issuer: Issuer | undefined,
    countFailure: RateLimiter['countFailure'],
  ): Promise<Response>;
}

function required(issuer: Issuer | undefined): Issuer {
  if (issuer) return issuer;
  throw new Refusal('not-found', 'This site has no identity provider; ask an administrator for a token');
}

const SIGN_IN_ROUTES: readonly SignInRoute[] = [
  {
    method: 'GET',
    path: '/auth/login',
    handle: (c, services, issuer) => beginCodeFlow(c, required(issuer), services),
  },
  {
    method: 'GET',
    path: CALLBACK_PATH,
    handle: (c, services, issuer) => finishCodeFlow(c, required(issuer), services),
  },
  {
    method: 'GET',
    path: '/auth/session',
    handle: async (c, services, _issuer, countFailure) =>
      c.json(await describeSession(c, services, countFailure)),
  },
  { method: 'POST', path: '/auth/session', handle: beginSession },
  {
    method: 'POST',
    path: '/auth/link',
    handle: async (c, services) => c.json(await makeLink(c, services), 201),
  },
  {
    method: 'GET',
    path: '/auth/link',
    handle: async (c, services) => c.json(await describeLink(c, services)),
  },
  {
    method: 'POST',
    path: '/auth/mail',
    async handle(c, services) {
      const { value } = await readBody(c, mailLinkRequest, false);
      await requestMailedLink(services, value.email.trim());
      return c.body(null, 202);
    },
  },
  {
    method: 'POST',
    path: '/auth/logout',
    async handle(c, services) {
      await endSession(c, services);
      return c.body(null, 204);
    },
  },
  {
    method: 'POST',
    path: '/auth/device',
    handle: async (c, _services, issuer) => c.json(await beginDeviceFlow(required(issuer))),
  },
  {
    method: 'POST',
    path: '/auth/device/token',
    async handle(c, services, issuer) {
      const asked = required(issuer);
      const { value } = await readBody(c, devicePollRequest, false);
      return c.json(await pollDeviceFlow(asked, services, value.deviceCode));
    },
  },
];

interface SignIn {
  /** These recognise the issuer's bearer tokens. The list is empty if the site has no issuer. */
  readonly recognisers: readonly Recogniser[];
  addRoutes(app: Hono, countFailure: RateLimiter['countFailure'], limitConcurrency: ConcurrencyLimiter): void;
}

export function createSignIn(services: Services): SignIn {
  const issuer = services.oidc && new Issuer(services.oidc, services);
  return {
    recognisers: issuer ? [bearerRecogniser(issuer, services.ledger)] : [],
    addRoutes(app, countFailure, limitConcurrency) {
      for (const { method, path, handle } of SIGN_IN_ROUTES) {
        app.on(method, path, (c) => {
          c.header('cache-control', 'no-store');
          return limitConcurrency(c, 'system:sign-in', (own) => handle(c, own, issuer, countFailure)).catch(
            (error) => Promise.reject(countFailure(c, error)),
          );
        });
      }
    },
  };
}
