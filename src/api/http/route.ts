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
export const NOTHING = z.strictObject({});

/** What the OpenAPI document says of a route. */
export interface Description<Reply = unknown> {
  /** Its `operationId`. */
  readonly id: string;
  /** The method and the path, with a `{name}`, an `{id}`, or the `{name}` of what the `{id}` is in. */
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
  /** What it answers with, if not JSON. */
  readonly mediaType?: string;
  /** It also answers as `text/event-stream`. */
  readonly streams?: boolean;
  /** It also answers as `text/csv`. */
  readonly hasCsv?: boolean;
  /** A driver's token may call it. */
  readonly isForDrivers?: boolean;
  /** It takes an invite's secret, and no token. */
  readonly isForInvitees?: boolean;
}

export interface Route extends Description {
  handle(c: Context, credential: Credential, services: Services): Promise<Response>;
}

/** A chapter of the reference. */
export interface RouteGroup {
  readonly name: string;
  readonly description: string;
  readonly routes: readonly Route[];
}

export function methodAndPath({ at }: Description): { method: string; path: string } {
  const [method = '', path = ''] = at.split(' ');
  return { method, path: API_ROOT + path };
}

/** The name or id in a request's path. */
export function keyIn(c: Context): string {
  return c.req.param('id') ?? c.req.param('name') ?? '';
}

/** The name that comes before the id in a request's path. */
export function parentIn(c: Context): string {
  return c.req.param('name') ?? '';
}

export function replyWith(c: Context, reply: object, status: 200 | 201 = 200): Response {
  if ('version' in reply) c.header('etag', `"${reply.version}"`);
  return c.body(JSON.stringify(reply), status, { 'content-type': 'application/json' });
}

export interface Reading<Query> extends Pick<Services, 'ledger'> {
  /** Good only until the first `await`. */
  readonly view: View;
  readonly caller: Caller;
  readonly tokenHash: string;
  readonly parent: string;
  readonly key: string;
  readonly query: Query;
}

interface ReadSpec<Query, Reply> extends Description<Reply> {
  readonly query?: z.ZodType<Query>;
  readonly look: (reading: Reading<Query>) => NoInfer<Reply> | Promise<NoInfer<Reply>>;
}

/** A route that answers from committed memory, and may go on to the ledger's tables. */
export function read<Query, Reply extends object>(spec: ReadSpec<Query, Reply>): Route {
  return {
    ...spec,
    async handle(c, { callerIn, tokenHash }, { ledger }) {
      const query = readUrl<unknown>(c.req.url, spec.query ?? NOTHING) as Query;
      // Wrapped, so that the ledger does not wait for a query that `look` sends it.
      const { reply } = await ledger.read((view) => ({
        reply: spec.look({
          view,
          caller: callerIn(view),
          tokenHash,
          parent: parentIn(c),
          key: keyIn(c),
          query,
          ledger,
        }),
      }));
      return replyWith(c, await reply);
    },
  };
}

/** The projects that a list covers: the one named, or all that the caller sees. Null is every project. */
export function visibleProjects(caller: Caller, named?: string): readonly string[] | null {
  if (named !== undefined) return canSee(caller, { project: named }) ? [named] : [];
  return caller.admin ? null : Object.keys(caller.projects);
}

/** The lease, series or job in the path, finished or not. Another project's is not found, unless it `isShared`. */
export async function visibleHolding<K extends HistoryKind>(
  { view, caller, key, ledger }: Reading<unknown>,
  kind: K,
  noun: string,
  isShared?: (caller: Caller, holding: Records[K]) => boolean,
): Promise<Records[K]> {
  const holding = view.state.records[kind].get(key) ?? (await ledger.find(kind, key));
  if (!holding || !(canSee(caller, holding) || isShared?.(caller, holding))) throw notFound(noun, key);
  return holding;
}
