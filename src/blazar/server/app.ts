import { type Context, type ErrorHandler, Hono, type MiddlewareHandler } from 'hono';
import { auth as basicAuth } from 'hono/utils/basic-auth';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Extension, Gateway } from '../../api/app.ts';
import { type Credential, notForDrivers } from '../../api/auth.ts';
import { logBug } from '../../api/http/logging.ts';
import { addErrorHeaders } from '../../api/http/refusals.ts';
import { allowedMethods, JSON_TYPE, sentPath } from '../../api/http/request.ts';
import { queueGroupOf } from '../../api/http/write.ts';
import type { Services } from '../../api/services.ts';
import type { Logger } from '../../ledger/logger.ts';
import { Refusal, STATUS_BY_CODE } from '../../model/refusal.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import type { BlazarSettings } from '../settings.ts';
import { isForAddresses } from '../translation/reservations.ts';
import { requireAllowed } from './access-rules.ts';
import { floatingIpRoutes } from './floating-ips.ts';
import { allocationRoutes, hostRoutes, propertyRoutes } from './hosts.ts';
import { type KeystoneCredential, keystoneRecogniser, projectMapRoute } from './keystone.ts';
import { leaseRoutes } from './leases.ts';
import { NO_HOSTS } from './reservation-update.ts';
import type { BlazarRoute } from './route.ts';

/**
 * Answers an error in the path, the content type or the microversion. Blazar gives these a body of their own.
 */
function transportError(c: Context, status: ContentfulStatusCode, message: string): Response {
  return c.json({ error: status, error_message: message }, status);
}

function messageOf(refusal: Refusal): string {
  if (!(refusal instanceof NoCapacity)) return refusal.message.replace(/^(start|end):/, '$1_date:');
  const reservation = refusal.request.lease.reservations[refusal.index];
  return reservation && isForAddresses(reservation) ? 'Not enough floating IPs available' : NO_HOSTS;
}

/** A refusal keeps the status and the `Retry-After` that the native API gives it. */
function answerErrors(logger: Logger): ErrorHandler {
  return (error, c) => {
    if (error instanceof Refusal) {
      const status = STATUS_BY_CODE[error.code];
      addErrorHeaders(c, status);
      return c.json({ error_code: status, error_message: messageOf(error), error_name: status }, status);
    }
    const message = logBug(c, logger, error);
    return c.json({ error_code: 500, error_message: message, error_name: 'INTERNAL_SERVER_ERROR' }, 500);
  };
}

type SignIn = ReturnType<Gateway['signInWith']>;

/** Returns a request's token. The clients send it as `X-Auth-Token`, or with `http_basic` as the password. */
function tokenIn({ req }: Context): string | undefined {
  const bearer = /^Bearer +(.+)/i.exec(req.header('authorization') ?? '')?.[1];
  return req.header('x-auth-token') || basicAuth(req.raw)?.password || bearer;
}

/** Turns a request's `X-Auth-Token` into a credential. */
async function credentialOf(c: Context, signIn: SignIn): Promise<Credential> {
  const token = tokenIn(c);
  if (!token) throw new Refusal('unauthenticated', 'Send your token in the header "X-Auth-Token"');
  const credential: KeystoneCredential = await signIn(c, `Bearer ${token}`);
  if (credential.accessRules) requireAllowed(credential.accessRules, c.req);
  if (credential.cachedCaller.driver === undefined) return credential;
  throw notForDrivers();
}

const BASE = '/reservation';
const BLAZAR_ROOT = `${BASE}/v1`;

/** Blazar's routes under `BLAZAR_ROOT`. Fixed paths under `/os-hosts` come before those with an id. */
const BLAZAR_ROUTES: readonly BlazarRoute[] = [
  ...leaseRoutes,
  ...propertyRoutes,
  ...allocationRoutes,
  ...hostRoutes,
  ...floatingIpRoutes,
];

/** The paths that list the versions, and need no token. */
const DISCOVERY_PATHS = [BASE, `${BASE}/`, `${BASE}/versions`, `${BASE}/versions.json`];

function askedVersion(header = ''): string {
  const entries = header.split(',').map((entry) => entry.trim().toLowerCase().split(/\s+/));
  return (
    entries
      .findLast(([service]) => service === 'reservation')
      ?.slice(1)
      .join(' ') ?? 'latest'
  );
}

const checkVersion: MiddlewareHandler = async (c, next) => {
  const requestId = `req-${crypto.randomUUID()}`;
  c.set('requestId', requestId);
  c.header('x-request-id', requestId);
  c.header('x-openstack-request-id', requestId);
  c.header('openstack-api-version', 'reservation 1.0');
  c.header('vary', 'OpenStack-API-Version');
  const version = askedVersion(c.req.header('openstack-api-version'));
  if (version === 'latest' || version === '1.0') return next();
  const status = /^\d+\.\d+$/.test(version) ? 406 : 400;
  return transportError(c, status, 'The only version is 1.0; send "OpenStack-API-Version: reservation 1.0"');
};

function versions(c: Context): Response {
  const url = new URL(BLAZAR_ROOT, c.req.url);
  // Behind a proxy that ends TLS, the request's own URL says `http`.
  if (c.req.header('x-forwarded-proto') === 'https') url.protocol = 'https:';
  const links = [{ rel: 'self', href: url.href }];
  return c.json(
    { versions: [{ id: 'v1.0', status: 'CURRENT', min_version: '1.0', max_version: '1.0', links }] },
    300,
  );
}

function noSuchRoute(app: Hono, c: Context): Response {
  const { method, path, url } = c.req;
  const allowed = allowedMethods(app, path).join(', ');
  const cause = `There is no route ${method} ${sentPath(url)}`;
  if (!allowed) return transportError(c, 404, `${cause}; the clients' endpoint ends in ${BLAZAR_ROOT}`);
  c.header('allow', allowed);
  return transportError(c, 405, `${cause}; this path takes ${allowed}`);
}

/** Serves OpenStack Blazar's v1 API, by translating each call into the scheduler's commands. */
export function blazarApi(settings: BlazarSettings): Extension {
  return (services, gateway) => blazarApp(settings, services, gateway);
}

function blazarApp({ flavors, keystone }: BlazarSettings, services: Services, gateway: Gateway): Hono {
  const signIn = gateway.signInWith(keystone ? [keystoneRecogniser(keystone, services)] : []);
  const app = new Hono();
  app.use(`${BASE}/*`, checkVersion);
  app.on('GET', DISCOVERY_PATHS, versions);
  for (const route of [...BLAZAR_ROUTES, projectMapRoute(keystone)]) {
    const [method = '', template = ''] = route.at.split(' ');
    const path = BLAZAR_ROOT + template.replace(/\{(\w+)\}/g, ':$1');
    // A path that ends in an id needs no `.json` twin, because the id captures the suffix and `keyIn` strips
    // it.
    app.on(method, template.endsWith('}') ? [path] : [path, `${path}.json`], async (c) => {
      const credential = await credentialOf(c, signIn);
      const type = method === 'GET' || method === 'DELETE' ? undefined : c.req.header('content-type');
      if (type === undefined || JSON_TYPE.test(type))
        return gateway.limitConcurrency(c, queueGroupOf(credential.cachedCaller), (own) =>
          route.handle(c, credential, { ...own, flavors }),
        );
      return transportError(c, 400, 'The body is not marked as JSON; send "Content-Type: application/json"');
    });
  }
  app.all(`${BASE}/*`, (c) => noSuchRoute(app, c));
  app.onError(answerErrors(services.logger));
  return app;
}
