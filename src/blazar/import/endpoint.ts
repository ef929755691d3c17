import { z } from 'zod';
import { rootCause } from '../../client/errors.ts';
import { type ErrorCode, Refusal } from '../../model/refusal.ts';

/** The wait is long because Blazar has no paging, and lists every lease that it ever had. */
const REPLY_WITHIN_MILLISECONDS = 10 * 60_000;

/** A server of Blazar's API: the site that is read, or Leasehold. */
export interface Endpoint {
  /** The address, which ends in `/v1`. */
  readonly url: string;
  readonly token: string;
  readonly fetch: (url: string, init: RequestInit) => Response | Promise<Response>;
}

const CAUSES: Readonly<Record<number, readonly [ErrorCode, string]>> = {
  401: ['unauthenticated', 'get a new token'],
  403: ['forbidden', "use an administrator's token"],
  404: ['not-found', 'give the address that "openstack catalog show reservation" prints'],
};

async function send(
  { url, token, fetch }: Endpoint,
  method: string,
  path: string,
  body?: object,
): Promise<{ status: number; json: unknown }> {
  const init: RequestInit = {
    method,
    headers: {
      accept: 'application/json',
      'x-auth-token': token,
      ...(body && { 'content-type': 'application/json' }),
    },
    body: JSON.stringify(body),
    // A redirect would hand the token to another host.
    redirect: 'manual',
    signal: AbortSignal.timeout(REPLY_WITHIN_MILLISECONDS),
  };
  const response = await Promise.resolve(fetch(url + path, init)).catch((error: unknown) => {
    throw new Refusal('unavailable', `Cannot reach ${url} (${rootCause(error)}); check the address`);
  });
  return { status: response.status, json: await response.json().catch(() => undefined) };
}

function failure(status: number, cause: string): Refusal {
  const [code, remedy] = CAUSES[status] ?? [
    'unavailable',
    'check the address and the server, and run this again',
  ];
  return new Refusal(code, `${cause}; ${remedy}`);
}

export async function fetchList(endpoint: Endpoint, path: string, key: string): Promise<unknown[]> {
  const { status, json } = await send(endpoint, 'GET', path);
  const items = z.object({ [key]: z.array(z.unknown()) }).safeParse(json).data?.[key];
  if (status === 200 && items) return items;
  throw failure(status, `${endpoint.url}${path} answered ${status} with no list of ${key}`);
}

/**
 * Sends one change, and returns the reason if it is refused. An error that would stop every change is thrown.
 */
export async function sendChange(
  endpoint: Endpoint,
  method: string,
  path: string,
  body: object,
): Promise<string | undefined> {
  const { status, json } = await send(endpoint, method, path, body);
  if (status === 200 || status === 201) return undefined;
  const cause = z.object({ error_message: z.string() }).safeParse(json).data?.error_message;
  if (cause && [400, 404, 409].includes(status)) return cause;
  throw failure(status, `${endpoint.url}${path} answered ${status}`);
}
