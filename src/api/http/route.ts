import type { Context } from 'hono';
import { z } from 'zod';
import type { HistoryKind } from '../../ledger/queries.ts';
import type { Records } from '../../model/change.ts';
import type { Caller } from '../../model/people.ts';
import { canSee, notFound } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Credential } from '../auth.ts';
import type { Services } from '../services.ts';
import { readUrl } from './request.ts';

export const API_ROOT = '/api/v1';
export const NO_FIELDS = z.strictObject({});

/** What the OpenAPI document says of a route. */
export interface RouteDescription<Reply = unknown> {
  /** The route's `operationId`. */
  readonly id: string;
  /**
   * The method and the path, such as `GET /leases/{id}`. A path has a `{name}`, an `{id}`, or the `{name}` of
   * a parent and then an `{id}`.
   */
  readonly at: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;
  readonly summary: string;
  readonly description?: string;
  readonly query?: z.ZodType;
  readonly body?: z.ZodType;
  readonly isBodyOptional?: boolean;
  readonly example?: unknown;
  readonly reply: z.ZodType<Reply>;
  /** The statuses of success. Default 200. */
  readonly statuses?: readonly (200 | 201)[];
  /** The media type of the reply, if it is not JSON. */
  readonly mediaType?: string;
  /** Whether the route can also answer as `text/event-stream`. */
  readonly streams?: boolean;
  /** Whether the route can also answer as `text/csv`. */
  readonly hasCsv?: boolean;
  /** Whether a driver's token may call the route. */
  readonly isForDrivers?: boolean;
  /** Whether the route takes an invite's secret in place of a token. */
  readonly isForInvitees?: boolean;
}

export interface Route extends RouteDescription {
  handle(c: Context, credential: Credential, services: Services): Promise<Response>;
}

/** Routes that make one chapter of the API reference. */
export interface RouteGroup {
  readonly name: string;
  readonly description: string;
  readonly routes: readonly Route[];
}

export function methodAndPath({ at }: RouteDescription): { method: string; path: string } {
  const [method = '', path = ''] = at.split(' ');
  return { method, path: API_ROOT + path };
}

/** Returns the name or id in a request's path. */
export function keyIn(c: Context): string {
  return c.req.param('id') ?? c.req.param('name') ?? '';
}

/** Returns the name that comes before the id in a request's path. */
export function parentIn(c: Context): string {
  return c.req.param('name') ?? '';
}

export function replyWith(c: Context, reply: object, status: 200 | 201 = 200): Response {
  if ('version' in reply) c.header('etag', `"${reply.version}"`);
  return c.body(JSON.stringify(reply), status, { 'content-type': 'application/json' });
}

export interface ReadContext<Query> extends Pick<Services, 'ledger' | 'keystoneIdsOf'> {
  /** The view is valid only until the first `await`. */
  readonly view: View;
  readonly caller: Caller;
  readonly tokenHash: string;
  readonly parent: string;
  readonly key: string;
  readonly query: Query;
}

interface ReadSpec<Query, Reply> extends RouteDescription<Reply> {
  readonly query?: z.ZodType<Query>;
  readonly look: (reading: ReadContext<Query>) => NoInfer<Reply> | Promise<NoInfer<Reply>>;
}

/** Makes a route that answers from committed memory, and may go on to query the ledger's tables. */
export function read<Query, Reply extends object>(spec: ReadSpec<Query, Reply>): Route {
  return {
    ...spec,
    async handle(c, { callerIn, tokenHash }, { ledger, keystoneIdsOf }) {
      const query = readUrl<unknown>(c.req.url, spec.query ?? NO_FIELDS) as Query;
      // The reply is wrapped in an object, so that the ledger does not wait for a query that `look` sends it.
      const { reply } = await ledger.read((view) => ({
        reply: spec.look({
          view,
          caller: callerIn(view),
          tokenHash,
          parent: parentIn(c),
          key: keyIn(c),
          query,
          ledger,
          keystoneIdsOf,
        }),
      }));
      return replyWith(c, await reply);
    },
  };
}

/**
 * Returns the projects that a list covers: the one named, or all that the caller may see. Null means every
 * project.
 */
export function visibleProjects(caller: Caller, named?: string): readonly string[] | null {
  if (named !== undefined) return canSee(caller, { project: named }) ? [named] : [];
  return caller.admin ? null : Object.keys(caller.projects);
}

/**
 * Returns the lease, series or job in the path, finished or not. Another project's is refused as not found,
 * unless it `isShared`.
 */
export async function visibleHolding<K extends HistoryKind>(
  { view, caller, key, ledger }: ReadContext<unknown>,
  kind: K,
  noun: string,
  isShared?: (caller: Caller, holding: Records[K]) => boolean,
): Promise<Records[K]> {
  const holding = view.state.records[kind].get(key) ?? (await ledger.find(kind, key));
  if (!holding || !(canSee(caller, holding) || isShared?.(caller, holding))) throw notFound(noun, key);
  return holding;
}
