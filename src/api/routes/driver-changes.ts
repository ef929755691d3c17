// The route that sends a driver only the providers on which something has changed, and can wait for that.

import { z } from 'zod';
import { BOUNDS } from '../../model/bounds.ts';
import type { Grant } from '../../model/grant.ts';
import type { Provider } from '../../model/provider.ts';
import { invalid } from '../../model/refusal.ts';
import { type ChangesReply, changesQuery, changesSchema } from '../../model/wire/grants.ts';
import { providerReply } from '../../model/wire/providers.ts';
import { requireDriver } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Schedule } from '../../scheduler/state/schedule.ts';
import { type GrantSettings, grantForDriver, jobFieldsOf } from '../grant-reply.ts';
import { cursorAt, jsonBytes, nameOf, positionOf } from '../http/paging.ts';
import { readUrl } from '../http/request.ts';
import { keyIn, type Route, replyWith } from '../http/route.ts';
import { type Position, type ProviderChanges, type Scope, startInScope } from '../provider-changes.ts';

/** Where a driver stands. The changes since one position may take several pages. */
interface Cursor {
  /** Null asks for everything. */
  readonly since: Position | null;
  /** The position of the first page, and the last grant that was sent. It is null between two rounds of pages. */
  readonly page: { readonly began: Position; readonly provider: string; readonly serial: number } | null;
}

const EVERYTHING: Cursor = { since: null, page: null };
const positionSchema = z.object({ seq: z.int(), time: z.number() });
const cursorSchema: z.ZodType<Cursor> = z.object({
  since: positionSchema.nullable(),
  page: z.object({ began: positionSchema, provider: z.string(), serial: z.int() }).nullable(),
});

/** A cursor names its scope, because it says nothing about what a wider scope would have been sent. */
function listNameOf({ driver, provider = '', withinSeconds }: Scope): string {
  return `changes/${driver}/${provider}/${withinSeconds}`;
}

function parseCursor(scope: Scope, text: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(positionOf(listNameOf(scope), text)));
  } catch {
    throw invalid(
      'cursor',
      'it is not from this list; pass the "cursor" of the last reply with the same provider and within, or leave it out',
    );
  }
}

function schedulesIn({ state: { inventory } }: View, { driver, provider }: Scope): Schedule[] {
  const named = provider === undefined ? inventory.matching() : [inventory.find(provider) ?? []].flat();
  return named.filter((schedule) => schedule.provider.driver === driver);
}

/** Returns the providers that changed after a position, or on which time has brought a grant into scope. */
function providersToSend(
  view: View,
  changes: ProviderChanges,
  scope: Scope,
  since: Position | null,
): string[] {
  if (!since) return schedulesIn(view, scope).map(nameOf);
  const names = new Set(changes.changedAfter(view, scope, since.seq));
  const [from, to] = [since.time + scope.withinSeconds, view.now + scope.withinSeconds];
  for (const { name, grants } of from < to ? schedulesIn(view, scope) : [])
    for (const grant of grants) if (from < startInScope(grant) && grant.start <= to) names.add(name);
  return [...names].sort();
}

/** Builds one page. It is full at `pageSize` providers and grants together, or at `pageBytes`. */
class PageBuilder {
  readonly items: Pick<ChangesReply, 'removed' | 'providers' | 'grants' | 'jobs'> = {
    removed: [],
    providers: [],
    grants: [],
    jobs: {},
  };
  private bytes = 0;

  get count(): number {
    return this.items.removed.length + this.items.providers.length + this.items.grants.length;
  }

  get isFull(): boolean {
    return this.count >= BOUNDS.pageSize || this.bytes >= BOUNDS.pageBytes;
  }

  addProvider(name: string, provider: Provider | undefined): void {
    if (provider) this.items.providers.push(this.counted(providerReply(provider, () => true)));
    else this.items.removed.push(name);
  }

  addGrant(view: View, grant: Grant, settings: GrantSettings): void {
    this.items.grants.push(this.counted(grantForDriver(grant, view, settings)));
    if (grant.job === null || Object.hasOwn(this.items.jobs, grant.job)) return;
    const fields = jobFieldsOf(grant, view, settings);
    if (fields) this.items.jobs[grant.job] = this.counted(fields);
  }

  private counted<T extends object>(reply: T): T {
    this.bytes += jsonBytes(reply);
    return reply;
  }
}

/**
 * Returns the next page for a cursor. After the last page, the cursor goes back to the position of the first,
 * so that what changed between the pages is sent again.
 */
function changesPage(
  view: View,
  changes: ProviderChanges,
  scope: Scope,
  given: Cursor,
  settings: GrantSettings,
): ChangesReply {
  const { since, page } = !given.since || changes.knows(view, given.since) ? given : EVERYTHING;
  const began = page?.began ?? { seq: view.state.seq, time: view.now };
  const builder = new PageBuilder();
  const finish = (cursor: Cursor): ChangesReply => ({
    reset: !since && !page,
    ...builder.items,
    more: cursor.page !== null,
    cursor: cursorAt(listNameOf(scope), JSON.stringify(cursor)),
  });
  let last = page ?? { began, provider: '', serial: 0 };
  for (const name of providersToSend(view, changes, scope, since)) {
    if (name < last.provider) continue;
    if (name !== last.provider) {
      if (builder.isFull) return finish({ since, page: last });
      const provider = view.state.records.providers.get(name);
      builder.addProvider(name, provider?.driver === scope.driver ? provider : undefined);
      last = { began, provider: name, serial: 0 };
    }
    for (const grant of view.state.grants.ofDriver(scope.driver, last.serial, Infinity, name)) {
      if (startInScope(grant) > view.now + scope.withinSeconds) continue;
      if (builder.isFull) return finish({ since, page: last });
      builder.addGrant(view, grant, settings);
      last = { ...last, serial: grant.serial };
    }
  }
  return finish({ since: began, page: null });
}

export const listChangesRoute: Route = {
  id: 'listDriverChanges',
  at: 'GET /drivers/{name}/changes',
  summary: "Follow a driver's providers and grants",
  description:
    'Sends each provider on which something has changed since `cursor`, with its grants. A request that waits counts as an event stream, and may be answered early with no change.',
  isForDrivers: true,
  query: changesQuery,
  reply: changesSchema,
  async handle(c, { callerIn }, { ledger, providerChanges, keystoneIdsOf }) {
    const changes = providerChanges as ProviderChanges;
    const { provider, within = Infinity, cursor, wait = 0 } = readUrl(c.req.url, changesQuery);
    const scope = { driver: keyIn(c), provider, withinSeconds: within };
    const given = cursor === undefined ? EVERYTHING : parseCursor(scope, cursor);
    const look = (view: View): ChangesReply => {
      const caller = callerIn(view);
      requireDriver(caller, scope.driver);
      changes.listenFrom(view);
      return changesPage(view, changes, scope, given, { keystoneIdsOf, caller });
    };
    const { page, waiting } = await ledger.read((view) => {
      const page = look(view);
      const hasNews = page.reset || given.page !== null || page.providers.length + page.removed.length > 0;
      const sleep = (): Promise<void> => changes.wait(view, scope, wait, c.req.raw.signal);
      return { page, waiting: hasNews || wait === 0 ? null : c.get('quota').waitAsStream(sleep) };
    });
    return replyWith(c, waiting ? await waiting.then(() => ledger.read(look)) : page);
  },
};
