import { type Context, Hono } from 'hono';
import { requestId } from 'hono/request-id';
import { FEED_ROOT } from '../model/credentials.ts';
import { Refusal } from '../model/refusal.ts';
import { authenticator, type Credential, inviteeCredential, type Recogniser } from './auth.ts';
import { serveFeed } from './feeds.ts';
import { createIntake, type Intake } from './http/concurrency-limits.ts';
import { answerErrors, logRequests } from './http/logging.ts';
import { throttler } from './http/rate-limits.ts';
import { sentPath } from './http/request.ts';
import { API_ROOT, methodAndPath } from './http/route.ts';
import { laneOf } from './http/write.ts';
import { Metrics } from './metrics.ts';
import { addPage } from './page.ts';
import { openApiDocument } from './reference/openapi.ts';
import { referencePage } from './reference/page.ts';
import { ROUTE_GROUPS } from './routes/index.ts';
import type { Services } from './services.ts';
import { createSignIn } from './sign-in/routes.ts';
import { authorizationOf } from './sign-in/session.ts';

/** The checks that the app shares with an extension, so that one set of limits covers every API. */
export interface Gateway {
  readonly intake: Intake;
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
export function createApp(services: Services, extensions: readonly Extension[] = []): Hono {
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
  const signInWith: Gateway['signInWith'] = (recognisers) => {
    const check = authenticator(services.ledger, services.adminToken, [
      ...recognisers,
      ...signIn.recognisers,
    ]);
    return (c, authorization) => throttle(c, check(authorization));
  };
  for (const extension of extensions) app.route('/', extension(services, { intake, signInWith }));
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
