import { type Context, Hono } from 'hono';
import { requestId } from 'hono/request-id';
import { FEED_ROOT } from '../model/credentials.ts';
import { Refusal } from '../model/refusal.ts';
import { authenticator, type Credential, inviteeCredential, notForDrivers, type Recogniser } from './auth.ts';
import { serveFeed } from './feeds.ts';
import { type ConcurrencyLimiter, createConcurrencyLimiter } from './http/concurrency-limits.ts';
import { answerErrors, logRequests } from './http/logging.ts';
import { createRateLimiter } from './http/rate-limits.ts';
import { allowedMethods, sentPath } from './http/request.ts';
import { API_ROOT, methodAndPath } from './http/route.ts';
import { queueGroupOf } from './http/write.ts';
import { Metrics } from './metrics.ts';
import { addPage } from './page.ts';
import { ProviderChanges } from './provider-changes.ts';
import { openApiDocument } from './reference/openapi.ts';
import { referencePage } from './reference/page.ts';
import { ROUTE_GROUPS } from './routes/index.ts';
import type { Services } from './services.ts';
import { createSignIn } from './sign-in/routes.ts';
import { authorizationOf } from './sign-in/session.ts';

/** The checks that the app shares with an extension, so that one set of limits covers every API. */
export interface Gateway {
  readonly limitConcurrency: ConcurrencyLimiter;
  /**
   * Returns a function that checks an `Authorization` value and applies the rate limits. It takes every token
   * that the native API takes, and also those that `recognisers` know.
   */
  readonly signInWith: (
    recognisers: readonly Recogniser[],
  ) => (c: Context, authorization: string) => Promise<Credential>;
}

/** Another API that is served beside the native one, such as Blazar's. */
export type Extension = (services: Services, gateway: Gateway) => Hono;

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
    await ledger.requireReady();
    return c.json({ status: 'ready' });
  });
}

function noSuchRoute(app: Hono, c: Context): Refusal {
  const { method, path, url } = c.req;
  const allowed = allowedMethods(app, path);
  if (allowed.length > 0) c.header('allow', allowed.join(', '));
  const remedy =
    allowed.length > 0 ? `this path takes ${allowed.join(', ')}` : `/docs lists the routes under ${API_ROOT}`;
  return new Refusal('not-found', `There is no route ${method} ${sentPath(url)}; ${remedy}`);
}

/**
 * Builds the whole HTTP interface. An app keeps no state of its own except counts and times of requests, so
 * any number of them may serve one site.
 */
export function createApp(services: Services, extensions: readonly Extension[] = []): Hono {
  const app = new Hono();
  const signIn = createSignIn(services);
  const authenticate = authenticator(services.ledger, services.adminToken, signIn.recognisers);
  const { throttle, countFailure } = createRateLimiter(services);
  const driversHeardAt = new Map<string, number>();
  const providerChanges = new ProviderChanges(services.ledger, services.shutdown);
  const limitConcurrency = createConcurrencyLimiter({ ...services, driversHeardAt, providerChanges });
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
  app.get(`${FEED_ROOT}/:file`, (c) => limitConcurrency(c, 'system:feeds', (own) => serveFeed(c, own)));
  signIn.addRoutes(app, countFailure, limitConcurrency);
  for (const route of ROUTE_GROUPS.flatMap(({ routes }) => routes)) {
    const { method, path } = methodAndPath(route);
    app.on(method, path.replace(/\{(\w+)\}/g, ':$1'), async (c) => {
      const credential = route.isForInvitees
        ? await throttle(c, inviteeCredential(services.ledger, c.req.header('authorization')))
        : await credentialOf(c);
      // A token never changes from or into a driver's, so the cached caller is enough to decide this.
      const { driver } = credential.cachedCaller;
      if (driver !== undefined && !route.isForDrivers) throw notForDrivers();
      if (driver !== undefined) driversHeardAt.set(driver, services.ledger.peek().now);
      return limitConcurrency(c, queueGroupOf(credential.cachedCaller), (own) =>
        route.handle(c, credential, own),
      );
    });
  }
  const signInWith: Gateway['signInWith'] = (recognisers) => {
    const check = authenticator(services.ledger, services.adminToken, [
      ...recognisers,
      ...signIn.recognisers,
    ]);
    return (c, authorization) => throttle(c, check(authorization));
  };
  for (const extension of extensions) app.route('/', extension(services, { limitConcurrency, signInWith }));
  const answerError = answerErrors(services.logger);
  // An error that is thrown from this handler would miss the log and the metrics, so it is answered here.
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
