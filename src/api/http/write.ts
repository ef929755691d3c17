import type { Context } from 'hono';
import type { z } from 'zod';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Kind } from '../../model/change.ts';
import { ADMIN_PROJECT, type Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { requireVersion } from '../../scheduler/access.ts';
import type { Stored } from '../../scheduler/providers/commands.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import type { Credential } from '../auth.ts';
import { readBody } from './body.ts';
import { demandedVersion, idempotencyOf } from './conditions.ts';
import { type Description, keyIn, NOTHING, type Route, replyWith } from './route.ts';
import { readUrl } from './url.ts';

interface Writing<Body> {
  readonly draft: Draft;
  readonly caller: Caller;
  readonly key: string;
  readonly body: Body;
  /** What `If-Match` demands, for a command that checks it before doing any work. */
  readonly ifVersion: number | undefined;
}

interface WriteSpec<Body, Result, Reply> extends Description<Reply> {
  readonly body?: z.ZodType<Body>;
  /** The kind of record that the path names. */
  readonly target?: Exclude<Kind, 'cleanings'>;
  /** Runs under the ledger's lock, perhaps more than once. */
  readonly decide: (writing: Writing<Body>) => Result;
  readonly present: (result: Result) => NoInfer<Reply>;
  /** What a repeated request gets, where the reply holds a secret. */
  readonly redact?: (reply: Reply) => NoInfer<Reply>;
}

interface UpsertSpec<Body, Item, Reply> extends Omit<WriteSpec<Body, Item, Reply>, 'decide' | 'redact'> {
  /** The rule for the name in the path. */
  readonly name: z.ZodType<string>;
  readonly decide: (writing: Writing<Body>) => Stored<Item>;
}

/** Projects take turns. A caller with several counts under the first. */
function laneOf({ admin, projects }: Caller): string {
  return admin ? ADMIN_PROJECT : (Object.keys(projects)[0] ?? '');
}

/**
 * Runs a command under `If-Match`. The version is held against it afterwards, which undoes it, so that a
 * caller who may not see the record learns nothing from a mismatch.
 */
function ifMatching<T>(
  ifMatch: string | undefined,
  before: { readonly version: number } | undefined,
  command: (ifVersion: number | undefined) => T,
): T {
  const ifVersion = demandedVersion(ifMatch, before?.version);
  const result = command(ifVersion);
  if (ifMatch === undefined) return result;
  if (!before) throw new Refusal('version-mismatch', 'It does not exist; leave out If-Match to create it');
  requireVersion(before, ifVersion);
  return result;
}

async function commit<Body, Result, Reply>(
  spec: Omit<WriteSpec<Body, Result, Reply>, keyof Description> &
    Pick<Description, 'body' | 'isBodyOptional'>,
  c: Context,
  credential: Credential,
  ledger: Ledger,
): Promise<Reply> {
  const { target } = spec;
  readUrl(c.req.url, NOTHING);
  const { json, value } = await readBody(c, spec.body ?? NOTHING, spec.isBodyOptional ?? !spec.body);
  const key = keyIn(c);
  const ifMatch = target && c.req.header('if-match');
  const idempotency = idempotencyOf<Reply>(c, credential, json);
  return ledger.write({
    lane: laneOf(credential.hint),
    admit: credential.callerIn,
    recall: target === 'leases' || target === 'jobs' ? { kind: target, id: key } : undefined,
    idempotency: idempotency && { ...idempotency, redact: spec.redact },
    command: (draft) => {
      const caller = credential.callerIn(draft);
      draft.actor = caller.actor;
      const before = target && ifMatch !== undefined ? draft.find(target, key) : undefined;
      const result = ifMatching(ifMatch, before, (ifVersion) =>
        spec.decide({ draft, caller, key, body: value as Body, ifVersion }),
      );
      return spec.present(result);
    },
  });
}

/** A route that runs one command, and answers once it is on disk. */
export function write<Body, Result, Reply extends object>(spec: WriteSpec<Body, Result, Reply>): Route {
  return {
    ...spec,
    handle: async (c, credential, { ledger }) =>
      replyWith(c, await commit(spec, c, credential, ledger), spec.statuses?.[0]),
  };
}

/** A PUT under a name: 201 if it made the record, 200 if it replaced it. */
export function upsert<Body, Item, Reply extends object>(spec: UpsertSpec<Body, Item, Reply>): Route {
  const present = ({ record, created }: Stored<Item>): Stored<Reply> => ({
    record: spec.present(record),
    created,
  });
  return {
    ...spec,
    statuses: [200, 201],
    async handle(c, credential, { ledger }) {
      const issue = spec.name.safeParse(keyIn(c)).error?.issues[0];
      if (issue) throw invalid('name', issue.message);
      const { record, created } = await commit<Body, Stored<Item>, Stored<Reply>>(
        { ...spec, present },
        c,
        credential,
        ledger,
      );
      return replyWith(c, record, created ? 201 : 200);
    },
  };
}
