import type { Context } from 'hono';
import { z } from 'zod';
import type { Credential } from '../../api/auth.ts';
import { withAdvice } from '../../api/http/refusals.ts';
import { readBody, readUrl } from '../../api/http/request.ts';
import type { ReadContext, RouteDescription } from '../../api/http/route.ts';
import { keepRefusal } from '../../api/http/unmet.ts';
import { queueGroupOf } from '../../api/http/write.ts';
import type { Services } from '../../api/services.ts';
import { writeWithPlans } from '../../ledger/sliced-search.ts';
import type { Caller } from '../../model/people.ts';
import { requireAdmin } from '../../scheduler/access/rights.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import { withinBudget } from '../../scheduler/admission/planning.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import type { BlazarSettings } from '../settings.ts';

/**
 * The deepest value of a valid request is an address: body, reservations, one reservation, its addresses, one
 * address.
 */
const MAX_DEPTH = 5;
const ANY_QUERY = z.record(z.string(), z.string().optional());

interface Endpoint extends Pick<RouteDescription, 'id' | 'at'> {
  /** The lowest role that may call the route. A lease's routes need that role in the lease's project. */
  readonly role: 'reader' | 'member' | 'admin';
}

export interface BlazarRoute extends Endpoint {
  handle(
    c: Context,
    credential: Credential,
    services: Services & Pick<BlazarSettings, 'flavors'>,
  ): Promise<Response>;
}

export interface WriteContext<Body> extends Pick<BlazarSettings, 'flavors'> {
  readonly draft: Draft;
  readonly caller: Caller;
  readonly key: string;
  readonly body: Body;
}

interface ReadSpec extends Endpoint {
  readonly look: (reading: ReadContext<z.output<typeof ANY_QUERY>>) => object | Promise<object>;
}

interface WriteSpec<Body> extends Endpoint {
  readonly body?: z.ZodType<Body>;
  /** Whether the path names a lease. The ledger then loads that lease even if it is finished. */
  readonly isOnLease?: boolean;
  /**
   * Makes the change under the ledger's lock, perhaps more than once. Returns null for a reply with no body.
   */
  readonly decide: (writing: WriteContext<Body>) => object | null;
}

function keyIn(c: Context): string {
  return (c.req.param('id') ?? c.req.param('name') ?? '').replace(/\.json$/, '');
}

function authorized(caller: Caller, { role, at }: Endpoint): Caller {
  if (role === 'admin') requireAdmin(caller, `call ${at}`);
  return caller;
}

function isShallow(value: unknown, depth = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}

/**
 * Blazar ignores fields that it does not know, so the request schemas do not bound their depth. This one
 * does.
 */
const shallow = z
  .unknown()
  .refine((json) => isShallow(json), 'it is nested too deeply; send only the fields of the call');

export function read(spec: ReadSpec): BlazarRoute {
  return {
    ...spec,
    async handle(c, { callerIn, tokenHash }, { ledger }) {
      const query = readUrl(c.req.url, ANY_QUERY);
      // The reply is wrapped in an object, so that the ledger does not wait for a query that `look` sends it.
      const { reply } = await ledger.read((view) => {
        const caller = authorized(callerIn(view), spec);
        return { reply: spec.look({ view, caller, parent: '', key: keyIn(c), query, ledger, tokenHash }) };
      });
      return c.json(await reply);
    },
  };
}

export function write<Body>(spec: WriteSpec<Body>): BlazarRoute {
  const schema = spec.body && shallow.pipe(spec.body);
  return {
    ...spec,
    async handle(c, { callerIn, cachedCaller }, services) {
      const { ledger, flavors } = services;
      readUrl(c.req.url, ANY_QUERY);
      const body = (schema && (await readBody(c, schema, false)).value) as Body;
      const key = keyIn(c);
      const written = writeWithPlans(ledger, c.req.raw, (plans) =>
        ledger.write({
          queueGroup: queueGroupOf(cachedCaller),
          recall: spec.isOnLease ? { kind: 'leases', id: key } : undefined,
          command(draft) {
            const caller = authorized(callerIn(draft), spec);
            draft.actAs(caller);
            return withinBudget(draft, plans, () => spec.decide({ draft, caller, key, body, flavors }));
          },
        }),
      );
      // Blazar's message for no capacity is fixed, so advice on it would go unread.
      const reply = await written.catch(async (error) => {
        const advised = error instanceof NoCapacity ? error : await withAdvice(c, services, error);
        await keepRefusal(services, error, advised);
        throw advised;
      });
      return reply === null ? c.body(null, 204) : c.json(reply, c.req.method === 'POST' ? 201 : 200);
    },
  };
}
