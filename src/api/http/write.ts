import type { Context } from 'hono';
import type { z } from 'zod';
import type { Idempotency, WriteRequest } from '../../ledger/ledger.ts';
import { runInSlices, SearchAbandoned, writeWithPlans } from '../../ledger/sliced-search.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Kind } from '../../model/change.ts';
import { ADMIN_PROJECT, type Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { reasonQuery } from '../../model/wire/fields.ts';
import { requireVersion, type Stored } from '../../scheduler/access/rights.ts';
import { withinBudget } from '../../scheduler/admission/planning.ts';
import type { ResumableSearch } from '../../scheduler/admission/resumable-search.ts';
import type { Draft, View } from '../../scheduler/state/draft.ts';
import type { Credential } from '../auth.ts';
import { hashSecret } from '../secrets.ts';
import type { Services } from '../services.ts';
import { withAdvice } from './refusals.ts';
import { readBody, readUrl } from './request.ts';
import { keyIn, NO_FIELDS, parentIn, type Route, type RouteDescription, replyWith } from './route.ts';
import { keepRefusal } from './unmet.ts';

/** A proxy that compresses a reply marks its tag as weak, and people leave out the quotes. */
const VERSION_TAG = /^\s*(?:W\/)?"?(\d{1,15})"?\s*$/;

/**
 * Returns the version that `If-Match` demands of an object that is at `current`, or undefined if any will do.
 */
function demandedVersion(ifMatch: string | undefined, current: number | undefined): number | undefined {
  if (ifMatch === undefined || ifMatch === '*') return undefined;
  const versions = ifMatch.split(',').flatMap((tag) => VERSION_TAG.exec(tag)?.slice(1).map(Number) ?? []);
  if (versions.length === 0) {
    throw new Refusal(
      'version-mismatch',
      'If-Match names no version; send the ETag that you read, such as "3"',
    );
  }
  return versions.find((version) => version === current) ?? versions[0];
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * Returns the key and the fingerprint under which a write's reply is kept for retries.
 * - A person's tokens all share their keys.
 * - Spacing and the order of keys in the body do not change the fingerprint.
 * - The key of a PUT, PATCH or DELETE counts only for that very request, so it is never refused as reused.
 */
function idempotencyOf<T>(c: Context, credential: Credential, body: unknown): Idempotency<T> | undefined {
  const key = c.req.header('idempotency-key');
  if (key === undefined) return undefined;
  if (key === '' || key.length > BOUNDS.textLength) {
    throw invalid(
      'Idempotency-Key',
      `it must have 1 to ${BOUNDS.textLength} characters (textLength); use a UUID`,
    );
  }
  const { user } = credential.cachedCaller;
  const query = c.req.query();
  const sent = Object.keys(query).length === 0 ? [c.req.path, body] : [c.req.path, body, query];
  const fingerprint = hashSecret(JSON.stringify(sent, withSortedKeys));
  const request = c.req.method === 'POST' ? [] : [c.req.method, fingerprint, c.req.header('if-match')];
  const owner = user === null ? credential.tokenHash : { user };
  const onRepeat = (): void => c.header('idempotent-replayed', 'true');
  return { key: hashSecret(JSON.stringify([owner, key, ...request])), fingerprint, onRepeat };
}

interface WriteContext<Body, Found = never> {
  readonly draft: Draft;
  readonly caller: Caller;
  readonly tokenHash: string;
  readonly parent: string;
  readonly key: string;
  readonly body: Body;
  /** The version that `If-Match` demands, for a command that checks it before doing any work. */
  readonly ifVersion: number | undefined;
  /** The result of `search`, if it ran. The site may have changed since. */
  readonly found: Found | undefined;
}

interface WriteSpec<Body, Result, Reply, Found = never> extends RouteDescription<Reply> {
  readonly body?: z.ZodType<Body>;
  /** A route that has a query has no body, and its command gets the query as `body`. */
  readonly query?: z.ZodType<Body>;
  /** The kind of record that the path names. */
  readonly target?: Exclude<Kind, 'cleanings' | 'stints'>;
  /** The key of the target, if the path has none. */
  readonly key?: string;
  /** Returns the id of a lease that the body names. The ledger loads that lease even if it is finished. */
  readonly namedLease?: (body: Body) => string | undefined;
  /** Returns the project whose past use the command counts. The ledger loads that use. */
  readonly recallUsage?: (body: Body, key: string) => WriteRequest<unknown>['recallUsage'];
  readonly mayPassMemoryBound?: WriteRequest<unknown>['mayPassMemoryBound'];
  /** Whether a refusal for lack of room, or by a limit, is kept as unmet demand. That of a dry run never is. */
  readonly isDemand?: boolean;
  /** Long work that is done first, outside the lock. */
  readonly search?: (view: View, caller: Caller, body: Body, key: string) => ResumableSearch<Found>;
  /** Whether this request needs `search`. By default every request does. */
  readonly needsSearch?: (body: Body) => boolean;
  /**
   * A check that needs the network or the tables, and so is done first. Its refusal is sent only if the command itself is
   * not refused.
   */
  readonly precheck?: (body: Body, services: Services, caller: Caller) => Promise<void>;
  /** Makes the change. It runs under the ledger's lock, perhaps more than once. */
  readonly decide: (writing: WriteContext<Body, Found>) => Result;
  /** Brings the reply up to date with consequences that the command has put on the agenda. */
  readonly complete?: (reply: Reply, services: Services) => Promise<NoInfer<Reply>>;
  /** Runs once the change is on disk. It must not fail. */
  readonly afterwards?: (reply: Reply, body: Body, services: Services) => Promise<void> | undefined;
  /** Chooses the status of a success. The default is the first of `statuses`. */
  readonly statusOf?: (reply: Reply) => 200 | 201;
  readonly present: (result: Result, view: View, services: Services) => NoInfer<Reply>;
  /** Removes a secret from the reply that a repeated request gets. */
  readonly redact?: (reply: Reply) => NoInfer<Reply>;
}

interface UpsertSpec<Body, Item, Reply>
  extends Omit<WriteSpec<Body, Item, Reply>, 'decide' | 'redact' | 'statusOf' | 'complete' | 'afterwards'> {
  /** The rule for the name in the path. */
  readonly name: z.ZodType<string>;
  readonly decide: (writing: WriteContext<Body>) => Stored<Item>;
}

/**
 * Returns the queue group in which a caller's requests wait. Groups take turns. A caller with several
 * projects uses the first.
 */
export function queueGroupOf({ admin, projects, driver }: Caller): string {
  if (driver !== undefined) return `driver:${driver}`;
  return admin ? ADMIN_PROJECT : (Object.keys(projects)[0] ?? '');
}

/**
 * Runs a command under `If-Match`. The version is checked after the command, and a mismatch undoes it. That
 * way a caller who may not see the record learns nothing from a mismatch. Version 0 demands that there is no record.
 */
function runIfMatch<T>(
  ifMatch: string | undefined,
  before: { readonly version: number } | undefined,
  command: (ifVersion: number | undefined) => T,
): T {
  const ifVersion = demandedVersion(ifMatch, before?.version);
  const result = command(ifVersion);
  if (ifMatch === undefined || (ifVersion === 0 && !before)) return result;
  if (!before) throw new Refusal('version-mismatch', 'It does not exist; leave out If-Match to create it');
  requireVersion(before, ifVersion);
  return result;
}

/**
 * Delays a search's refusal until the command asks for the result, so that a repeated request still gets its
 * first reply.
 */
async function deferred<T>(search: Promise<T>): Promise<() => T> {
  try {
    const found = await search;
    return () => found;
  } catch (error) {
    if (error instanceof SearchAbandoned) throw error;
    return () => {
      throw error;
    };
  }
}

/** A field named `reason`, in any route's body or query, is kept with the changes that the caller makes. */
function reasonIn(body: unknown): string | null {
  const { reason } = body as { readonly reason?: unknown };
  return typeof reason === 'string' ? reason : null;
}

function isDryRun(body: unknown): boolean {
  return (body as { readonly dryRun?: unknown }).dryRun === true;
}

async function commit<Body, Result, Reply, Found = never>(
  spec: Omit<WriteSpec<Body, Result, Reply, Found>, keyof RouteDescription> &
    Pick<RouteDescription, 'body' | 'query' | 'isBodyOptional'>,
  c: Context,
  credential: Credential,
  services: Services,
): Promise<Reply> {
  const { ledger } = services;
  const { target, search, needsSearch } = spec;
  const query = readUrl<unknown>(c.req.url, spec.query ?? NO_FIELDS);
  const { json, value } = await readBody(c, spec.body ?? NO_FIELDS, spec.isBodyOptional ?? !spec.body);
  const key = spec.key ?? keyIn(c);
  const ifMatch = target && c.req.header('if-match');
  const idempotency = idempotencyOf<Reply>(c, credential, json);
  const body = (spec.query ? query : value) as Body;
  const requirePrechecked =
    spec.precheck && (await deferred(spec.precheck(body, services, credential.cachedCaller)));
  const leaseId = spec.namedLease?.(body);
  const named = leaseId === undefined ? undefined : ({ kind: 'leases', id: leaseId } as const);
  const written = writeWithPlans(ledger, c.req.raw, async (plans) => {
    const found =
      search && (needsSearch?.(body) ?? true)
        ? await deferred(
            runInSlices(ledger, c.req.raw.signal, (view) =>
              search(view, credential.callerIn(view), body, key),
            ),
          )
        : undefined;
    return ledger.write<Reply>({
      queueGroup: queueGroupOf(credential.cachedCaller),
      admit: credential.callerIn,
      recall:
        target === 'leases' || target === 'series' || target === 'jobs' || target === 'waitlist'
          ? { kind: target, id: key }
          : named,
      recallUsage: spec.recallUsage?.(body, key),
      mayPassMemoryBound: spec.mayPassMemoryBound,
      idempotency: idempotency && { ...idempotency, redact: spec.redact },
      command: (draft) => {
        const caller = credential.callerIn(draft);
        draft.actAs(caller);
        draft.reason = reasonIn(body);
        const before = target && ifMatch !== undefined ? draft.find(target, key) : undefined;
        const result = runIfMatch(ifMatch, before, (ifVersion) =>
          withinBudget(draft, plans, () =>
            spec.decide({
              draft,
              caller,
              tokenHash: credential.tokenHash,
              parent: parentIn(c),
              key,
              body,
              ifVersion,
              found: found?.(),
            }),
          ),
        );
        requirePrechecked?.();
        return spec.present(result, draft, services);
      },
    });
  });
  const reply = await written.catch(async (error) => {
    const advised = await withAdvice(c, services, error);
    if (spec.isDemand && !isDryRun(body)) await keepRefusal(services, error, advised);
    throw advised;
  });
  await spec.afterwards?.(reply, body, services);
  return reply;
}

/** Makes a route that runs one command, and answers once the change is on disk. */
export function write<Body, Result, Reply extends object, Found = never>(
  given: WriteSpec<Body, Result, Reply, Found>,
): Route {
  const takesReason = given.at.startsWith('DELETE') && !given.query;
  const spec = takesReason ? { ...given, query: reasonQuery as z.ZodType as z.ZodType<Body> } : given;
  return {
    ...spec,
    async handle(c, credential, services) {
      const committed = await commit(spec, c, credential, services);
      // The change is on disk, so a failure to complete the reply must not turn it into a refusal.
      const reply = spec.complete
        ? await spec.complete(committed, services).catch(() => committed)
        : committed;
      return replyWith(c, reply, spec.statusOf?.(reply) ?? spec.statuses?.[0]);
    },
  };
}

/** Makes a PUT route for a named record. It answers 201 if it made the record, and 200 if it replaced it. */
export function upsert<Body, Item, Reply extends object>(spec: UpsertSpec<Body, Item, Reply>): Route {
  const present = ({ record, created }: Stored<Item>, view: View, services: Services): Stored<Reply> => ({
    record: spec.present(record, view, services),
    created,
  });
  return {
    ...spec,
    statuses: [200, 201],
    async handle(c, credential, services) {
      const issue = spec.name.safeParse(keyIn(c)).error?.issues[0];
      if (issue) throw invalid('name', issue.message, { kind: 'malformed' });
      const { record, created } = await commit<Body, Stored<Item>, Stored<Reply>>(
        { ...spec, present },
        c,
        credential,
        services,
      );
      return replyWith(c, record, created ? 201 : 200);
    },
  };
}

interface QuestionSpec<Body, Reply> extends RouteDescription<Reply> {
  readonly body: z.ZodType<Body>;
  readonly query?: never;
  readonly search: (view: View, caller: Caller, body: Body, key: string) => ResumableSearch<NoInfer<Reply>>;
}

/**
 * Makes a POST route that changes nothing. It takes the ledger's lock only to keep its reply under an
 * `Idempotency-Key`.
 */
export function question<Body, Reply extends object>(spec: QuestionSpec<Body, Reply>): Route {
  const remembered = write<Body, Reply, Reply, Reply>({
    ...spec,
    decide: ({ found }) => found as Reply,
    present: (reply) => reply,
  });
  return {
    ...spec,
    async handle(c, credential, services) {
      if (c.req.header('idempotency-key') !== undefined) return remembered.handle(c, credential, services);
      readUrl(c.req.url, NO_FIELDS);
      const { value } = await readBody(c, spec.body, false);
      const begin = (view: View): ResumableSearch<Reply> =>
        spec.search(view, credential.callerIn(view), value, keyIn(c));
      return replyWith(c, await runInSlices(services.ledger, c.req.raw.signal, begin));
    },
  };
}
