import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { JSON_TYPE } from '../../api/http/body.ts';
import { sentPath } from '../../api/http/url.ts';
import { laneOf } from '../../api/http/write.ts';
import type { Services } from '../../api/services.ts';
import type { Intake } from '../../api/throttle/intake.ts';
import { credentialOf, type SignIn } from './auth.ts';
import { answerErrors, transportError } from './errors.ts';
import type { BlazarRoute } from './route.ts';
import { allocationRoutes } from './routes/allocations.ts';
import { floatingIpRoutes } from './routes/floating-ips.ts';
import { hostRoutes } from './routes/hosts.ts';
import { leaseRoutes } from './routes/leases.ts';
import { propertyRoutes } from './routes/properties.ts';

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
export function blazarApp(services: Services, intake: Intake, signIn: SignIn): Hono {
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
        return intake(c, laneOf(credential.hint), (own) => route.handle(c, credential, own));
      return transportError(c, 400, 'The body is not marked as JSON; send "Content-Type: application/json"');
    });
  }
  app.all(`${BASE}/*`, (c) => noSuchRoute(app, c));
  app.onError(answerErrors(services.logger));
  return app;
}
