import { type Context, type ErrorHandler, Hono, type MiddlewareHandler } from 'hono';
import { auth as basicAuth } from 'hono/utils/basic-auth';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Extension, Gateway } from '../../api/app.ts';
import type { Credential } from '../../api/auth.ts';
import { addErrorHeaders } from '../../api/http/refusals.ts';
import { JSON_TYPE, sentPath } from '../../api/http/request.ts';
import { laneOf } from '../../api/http/write.ts';
import type { Services } from '../../api/services.ts';
import type { Logger } from '../../ledger/logger.ts';
import { Refusal, STATUS_BY_CODE } from '../../model/refusal.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import type { BlazarSettings } from '../settings.ts';
import { isForAddresses } from '../translation/reservations.ts';
import { floatingIpRoutes } from './floating-ips.ts';
import { allocationRoutes, hostRoutes, propertyRoutes } from './hosts.ts';
import { keystoneRecogniser } from './keystone.ts';
import { leaseRoutes } from './leases.ts';
import { NO_HOSTS } from './reservation-update.ts';
import type { BlazarRoute } from './route.ts';

/** The body of an error in the path, the content type or the microversion. */
export function transportError(c: Context, status: ContentfulStatusCode, message: string): Response {
  return c.json({ error: status, error_message: message }, status);
}

function messageOf(refusal: Refusal): string {
  if (!(refusal instanceof NoCapacity)) return refusal.message.replace(/^(start|end):/, '$1_date:');
  const reservation = refusal.request.lease.reservations[refusal.index];
  return reservation && isForAddresses(reservation) ? 'Not enough floating IPs available' : NO_HOSTS;
}

/** A refusal keeps the status and the `Retry-After` that the native API gives it. */
export function answerErrors(logger: Logger): ErrorHandler {
  return (error, c) => {
    if (error instanceof Refusal) {
      const status = STATUS_BY_CODE[error.code];
      addErrorHeaders(c, status);
      return c.json({ error_code: status, error_message: messageOf(error), error_name: status }, status);
    }
    const requestId = c.get('requestId');
    logger.error('request failed', { requestId, error: error.stack ?? String(error) });
    const message = `This is a bug in Leasehold; report it with the server's log of request ${requestId}`;
    return c.json({ error_code: 500, error_message: message, error_name: 'INTERNAL_SERVER_ERROR' }, 500);
  };
}

/** The native API's way in, given what would be its `Authorization` header. */
type SignIn = ReturnType<Gateway['signInWith']>;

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

const BASE = '/reservation';
const BLAZAR_ROOT = `${BASE}/v1`;

/** Every route under `BLAZAR_ROOT`. Fixed paths under `/os-hosts` come before those with an id. */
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

const transport: MiddlewareHandler = async (c, next) => {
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
  // TLS ends at a proxy.
  if (c.req.header('x-forwarded-proto') === 'https') url.protocol = 'https:';
  const links = [{ rel: 'self', href: url.href }];
  return c.json(
    { versions: [{ id: 'v1.0', status: 'CURRENT', min_version: '1.0', max_version: '1.0', links }] },
    300,
  );
}

function noSuchRoute(app: Hono, c: Context): Response {
  const { method, path, url } = c.req;
  const allowed = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']
    .filter((other) => app.router.match(other, path)[0].some(([[, route]]) => route.method === other))
    .join(', ');
  const cause = `There is no route ${method} ${sentPath(url)}`;
  if (!allowed) return transportError(c, 404, `${cause}; the clients' endpoint ends in ${BLAZAR_ROOT}`);
  c.header('allow', allowed);
  return transportError(c, 405, `${cause}; this path takes ${allowed}`);
}

/** OpenStack Blazar's v1 API, as a translation onto the scheduler's commands. */
export function blazarApi(settings: BlazarSettings): Extension {
  return (services, gateway) => blazarApp(settings, services, gateway);
}

function blazarApp({ flavors, keystone }: BlazarSettings, services: Services, gateway: Gateway): Hono {
  const signIn = gateway.signInWith(keystone ? [keystoneRecogniser(keystone, services)] : []);
  const app = new Hono();
  app.use(`${BASE}/*`, transport);
  app.on('GET', DISCOVERY_PATHS, versions);
  for (const route of BLAZAR_ROUTES) {
    const [method = '', template = ''] = route.at.split(' ');
    const path = BLAZAR_ROOT + template.replace(/\{(\w+)\}/g, ':$1');
    // A final id takes in the suffix, and is stripped of it.
    app.on(method, template.endsWith('}') ? [path] : [path, `${path}.json`], async (c) => {
      const credential = await credentialOf(c, signIn);
      const type = method === 'GET' || method === 'DELETE' ? undefined : c.req.header('content-type');
      if (type === undefined || JSON_TYPE.test(type))
        return gateway.intake(c, laneOf(credential.hint), (own) =>
          route.handle(c, credential, { ...own, flavors }),
        );
      return transportError(c, 400, 'The body is not marked as JSON; send "Content-Type: application/json"');
    });
  }
  app.all(`${BASE}/*`, (c) => noSuchRoute(app, c));
  app.onError(answerErrors(services.logger));
  return app;
}
