import { expect, onTestFinished } from 'vitest';
import type { Services } from '../../src/api/services.ts';
import type { BlazarSettings } from '../../src/blazar/settings.ts';
import { createClient, type ProviderRequest, type Role } from '../../src/client/index.ts';
import { formatInstant } from '../../src/model/time/instants.ts';
import { localAdminTasks } from '../../src/runtime/admin.ts';
import { readMigrations } from '../../src/runtime/node/database/open.ts';
import { webhookOptionsIn } from '../../src/runtime/node/webhooks.ts';
import { siteApp } from '../../src/runtime/site.ts';
import { openTestLedger, START } from './ledger.ts';
import { closedNetwork } from './network.ts';

export const ADMIN_TOKEN = 'the-admin-secret';
export const APP_URL = 'http://leasehold.test';

/** So many hours after the test's clock started. */
export const at = (hours: number) => formatInstant(START + hours * 3600);

/** The app in process, on a real ledger whose clock the test moves. It closes when the test ends. */
export async function openTestApp(
  options: Parameters<typeof openTestLedger>[0] &
    BlazarSettings &
    Pick<Services, 'pageFile' | 'sendMail' | 'publicUrl'> = {},
) {
  const site = await openTestLedger(options);
  const { ledger, logger, clock } = site;
  const shutdown = new AbortController();
  const network = closedNetwork();
  const webhooks = webhookOptionsIn({ LEASEHOLD_WEBHOOK_ALLOW: '127.0.0.1' }, network);
  const adminTasks = localAdminTasks({
    withoutTimeouts: (work) => work(site.database),
    migrations: readMigrations(),
    hasSingleSession: true,
  });
  const app = siteApp({
    webhookGuard: webhooks.guard,
    ledger,
    logger,
    adminToken: ADMIN_TOKEN,
    flavors: options.flavors,
    keystone: options.keystone,
    pageFile: options.pageFile,
    sendMail: options.sendMail,
    publicUrl: options.publicUrl,
    adminTasks,
    version: '1.2.3',
    peerOf: (bindings) => (bindings as { peer?: string } | undefined)?.peer,
    steadySeconds: options.steadyClock ?? (() => clock.now - START),
    shutdown: shutdown.signal,
  });
  onTestFinished(() => {
    shutdown.abort();
    return ledger.close();
  });

  /** A typed client, with `send` for requests that it would never make. Text and bytes are sent as they are. */
  function withToken(token: string) {
    async function send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
      const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
      const response = await app.request(`/api/v1${path}`, {
        method,
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
        body: isRaw ? body : JSON.stringify(body),
      });
      return { status: response.status, headers: response.headers, body: await response.json() };
    }
    return { ...createClient({ url: APP_URL, token, fetch: app.request }), token, send };
  }

  const admin = withToken(ADMIN_TOKEN);

  /** A program of a project, which is made if need be. */
  async function program(project: string, role: Role = 'member') {
    await admin.projects.put(project);
    return withToken((await admin.tokens.create({ project, role })).token!);
  }

  async function person(user: string, projects: Record<string, Role>) {
    for (const project of Object.keys(projects)) await admin.projects.put(project);
    await admin.users.put(user, { projects });
    return withToken((await admin.tokens.create({ user })).token!);
  }

  /** Adds hosts `h1`, `h2` and so on, by default with 8 cores and 32Gi. */
  function hosts(count: number, fields: ProviderRequest = {}) {
    const host = { resources: { cpu: 8, memory: '32Gi' }, ...fields };
    return admin.providers.putMany(
      Array.from({ length: count }, (_, index) => ({ name: `h${index + 1}`, ...host })),
    );
  }

  /** Moves the clock and does what fell due. */
  async function advance(seconds: number) {
    clock.advance(seconds);
    await ledger.tick();
  }

  return { ...site, app, shutdown, network, webhooks, admin, withToken, program, person, hosts, advance };
}

/** A request for one whole host, between so many hours after the clock started. */
export function oneHost(startHours: number, endHours: number) {
  return { start: at(startHours), end: at(endHours), reservations: [{}] };
}

export const refusalOf = (call) =>
  call.then(
    () => expect.unreachable(),
    ({ problem }) => problem,
  );
