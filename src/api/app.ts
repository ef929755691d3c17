import { type Context, Hono } from 'hono';
import { requestId } from 'hono/request-id';
import { blazarApp } from '../blazar/api/app.ts';
import { keystoneRecogniser } from '../blazar/keystone/recogniser.ts';
import { FEED_ROOT } from '../model/credentials.ts';
import { Refusal } from '../model/refusal.ts';
import { authenticator, type Credential } from './auth.ts';
import { serveFeed } from './feeds/serve.ts';
import { answerErrors, logRequests } from './http/logging.ts';
import { API_ROOT, methodAndPath } from './http/route.ts';
import { sentPath } from './http/url.ts';
import { laneOf } from './http/write.ts';
import { inviteeCredential } from './invites/credential.ts';
import { Metrics } from './metrics/metrics.ts';
import { addPage } from './page.ts';
import { openApiDocument } from './reference/openapi.ts';
import { referencePage } from './reference/page.ts';
import { ROUTE_GROUPS } from './routes/index.ts';
import type { Services } from './services.ts';
import { createSignIn } from './sign-in/routes.ts';
import { authorizationOf } from './sign-in/session.ts';
import { createIntake } from './throttle/intake.ts';
import { throttler } from './throttle/throttle.ts';

function addOpenRoutes(app: Hono, { ledger, version, shutdown }: Services): void {
  let document: ReturnType<typeof openApiDocument> | undefined;
  const described = (): ReturnType<typeof openApiDocument> =>
    (document ??= openApiDocument(ROUTE_GROUPS, version));
  app.get('/docs', (c) => c.html(referencePage(described())));
  app.get('/openapi.json', (c) => c.json(described()));
  app.get('/healthz', (c) => c.json({ status: 'ok', version }));
  app.get('/readyz', async (c) => {
    if (shutdown?.aborted)
      throw new Refusal('unavailable', 'This server is shutting down; use another, or retry');
    await ledger.read(() => undefined);
    return c.json({ status: 'ready' });
  });
}

function noSuchRoute(app: Hono, c: Context): Refusal {
  const { method, path, url } = c.req;
  const allowed = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].filter((other) =>
    app.router.match(other, path)[0].some(([[, route]]) => route.method === other),
  );
  if (allowed.length > 0) c.header('allow', allowed.join(', '));
  const remedy =
    allowed.length > 0 ? `this path takes ${allowed.join(', ')}` : `/docs lists the routes under ${API_ROOT}`;
  return new Refusal('not-found', `There is no route ${method} ${sentPath(url)}; ${remedy}`);
}

/** The whole HTTP interface. It keeps nothing of its own but counts and times of requests, so any number may serve one site. */
export function createApp(services: Services): Hono {
  const app = new Hono();
  const signIn = createSignIn(services);
  const authenticate = authenticator(services.ledger, services.adminToken, signIn.recognisers);
  const { throttle, countFailure } = throttler(services);
  const driversHeardAt = new Map<string, number>();
  const intake = createIntake({ ...services, driversHeardAt });
  const credentialOf = (c: Context): Promise<Credential> =>
    throttle(c, authenticate(authorizationOf(c, services)));
  const metrics = new Metrics(services);
  app.use(
    requestId(),
    logRequests(services.logger, (code) => metrics.countRefusal(code)),
  );
  addPage(app, services);
  addOpenRoutes(app, services);
  app.get('/metrics', async (c) => metrics.answer(c, await credentialOf(c)));
  app.get(`${FEED_ROOT}/:file`, (c) => intake(c, 'system:feeds', (own) => serveFeed(c, own)));
  signIn.addRoutes(app, countFailure, intake);
  for (const route of ROUTE_GROUPS.flatMap(({ routes }) => routes)) {
    const { method, path } = methodAndPath(route);
    app.on(method, path.replace(/\{(\w+)\}/g, ':$1'), async (c) => {
      const credential = route.isForInvitees
        ? await throttle(c, inviteeCredential(services.ledger, c.req.header('authorization')))
        : await credentialOf(c);
      // What a token is for never changes, so the hint can decide this.
      const { driver } = credential.hint;
      if (driver !== undefined && !route.isForDrivers) {
        throw new Refusal(
          'forbidden',
          "A driver's token reaches only its own grants and providers; use another token",
        );
      }
      if (driver !== undefined) driversHeardAt.set(driver, services.ledger.peek().now);
      return intake(c, laneOf(credential.hint), (own) => route.handle(c, credential, own));
    });
  }
  const authenticateForBlazar = authenticator(services.ledger, services.adminToken, [
    ...(services.keystone ? [keystoneRecogniser(services.keystone, services)] : []),
    ...signIn.recognisers,
  ]);
  app.route(
    '/',
    blazarApp(services, intake, (c, authorization) => throttle(c, authenticateForBlazar(authorization))),
  );
  const answerError = answerErrors(services.logger);
  // What is thrown from here would pass the log and the metrics by.
  app.notFound(async (c) => {
    const signingIn = c.req.path.startsWith(`${API_ROOT}/`) ? credentialOf(c) : Promise.resolve();
    c.error = await signingIn.then(
      () => noSuchRoute(app, c),
      (error: Error) => error,
    );
    return answerError(c.error, c);
  });
  app.onError(answerError);
  return app;
}
