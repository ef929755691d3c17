import { setTimeout as pause } from 'node:timers/promises';
import type { Server } from './site.ts';

/** Short enough that a caller gives up on a frozen server, which still gets to the request once it thaws. */
const PATIENCE_MILLISECONDS = 6000;
const RETRY_MILLISECONDS = 100;

interface Call {
  method: string;
  path: string;
  body?: object;
  key?: string;
}

/** All that callers were told, for the judges. */
export class Journal {
  /** The latest acknowledged form of each lease and job, by its path. */
  readonly acknowledged = new Map<string, { id: string; version: number; status: string; labels: object }>();
  /** How many leases or jobs each idempotency key may have made. What it makes is named after it. */
  readonly made = new Map<string, number[]>();
  /** Replies that no fault excuses. */
  readonly wrongs: string[] = [];
  readonly counts = { answered: 0, refused: 0, retriedKeys: 0 };
  isOver = false;
}

/** One attempt. Status 0 is no reply. */
export async function attempt(server: Server, token: string, { method, path, body, key }: Call) {
  try {
    const response = await fetch(server.process.url + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        ...(key && { 'idempotency-key': key }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
    });
    return {
      status: response.status,
      retryAfter: response.headers.get('retry-after'),
      body: await response.json(),
    };
  } catch {
    return { status: 0, retryAfter: null, body: null };
  }
}

/** A client that does as the manual says: after a 503 or no reply, it sends the same again, to the next server. */
export function callerOf(servers: Server[], token: string, journal: Journal) {
  let turn = 0;

  return async (call: Call, expected: number[]) => {
    for (let attempts = 1, wasAbandoned = false; !journal.isOver; attempts++) {
      const { status, retryAfter, body } = await attempt(servers[turn++ % servers.length]!, token, call);
      wasAbandoned ||= status === 0;
      if (status === 0 || (status === 503 && retryAfter)) {
        await pause(RETRY_MILLISECONDS);
        continue;
      }
      if (!expected.includes(status))
        journal.wrongs.push(`${call.method} ${call.path}: ${status} ${JSON.stringify(body)}`);
      // A refusal does not use up a key, so an attempt that was abandoned may yet succeed.
      if (call.key) journal.made.set(call.key, status === 201 ? [1] : wasAbandoned ? [0, 1] : [0]);
      if (call.key && attempts > 1) journal.counts.retriedKeys++;
      journal.counts[status < 300 ? 'answered' : 'refused']++;
      if (status >= 300) return undefined;
      if (call.method !== 'GET')
        journal.acknowledged.set(call.key ? `${call.path}/${body.id}` : call.path, body);
      return body;
    }
    return undefined;
  };
}

export type Caller = ReturnType<typeof callerOf>;
