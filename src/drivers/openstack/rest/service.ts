// Calls to one of OpenStack's services, and the errors that they end in.
import { messageOf } from '../../loop/backend.ts';

const MOST_CONFLICTS = 8;
const MOST_DETAIL_LENGTH = 400;

/** A service's refusal of a call. Its `status` is 0 if the service did not answer. */
export class CloudError extends Error {
  readonly status: number;
  /** What the service said, without the call. */
  readonly detail: string;
  /** Placement's code for the error, such as `placement.concurrent_update`. */
  readonly code: string | undefined;

  constructor(call: string, status: number, detail: string, code?: string) {
    super(status === 0 ? `${call} got no answer: ${detail}` : `${call} got a ${status}: ${detail}`);
    this.status = status;
    this.detail = detail;
    this.code = code;
  }
}

export function hasStatus(error: unknown, ...statuses: readonly number[]): error is CloudError {
  return error instanceof CloudError && statuses.includes(error.status);
}

/** Returns a handler for `catch` that turns these statuses into undefined, and throws any other error. */
export function ignoring(...statuses: readonly number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
  };
}

/** Repeats `readAndWrite` while Placement says that someone else has moved the generation that it read. */
export async function retryingConflicts<T>(readAndWrite: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readAndWrite();
    } catch (error) {
      const isConflict = hasStatus(error, 409) && error.code === 'placement.concurrent_update';
      if (!isConflict || attempt === MOST_CONFLICTS) throw error;
    }
  }
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Finds a field's text at any depth. Each service wraps its errors differently, and Ironic's are JSON in JSON. */
function findText(value: unknown, keys: readonly string[]): string | undefined {
  const inner = typeof value === 'string' ? parseOrKeep(value) : value;
  if (typeof inner !== 'object' || inner === null) return undefined;
  const fields = new Map(Object.entries(inner));
  const texts = [
    ...keys.map((key) => fields.get(key)),
    ...[...fields.values()].map((each) => findText(each, keys)),
  ];
  return texts.find((text) => typeof text === 'string' && text !== '');
}

export interface Call {
  /** The service's name, for messages. */
  readonly service: string;
  readonly method: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
}

export interface Reply {
  readonly headers: Headers;
  readonly body: unknown;
}

const CALL_TIMEOUT_MS = 30_000;

/** Makes one call. It follows no redirect, because that would pass the token on to another address. */
export async function call(
  send: typeof fetch,
  { service, method, url, headers, body }: Call,
): Promise<Reply> {
  const name = `${service}’s ${method} ${new URL(url).pathname}`;
  let response: Response;
  let text: string;
  try {
    response = await send(url, {
      method,
      headers: {
        Accept: 'application/json',
        ...(body !== undefined && { 'Content-Type': 'application/json' }),
        ...headers,
      },
      body: body === undefined ? undefined : JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
    });
    text = await response.text();
  } catch (error) {
    throw new CloudError(name, 0, messageOf((error instanceof Error && error.cause) || error));
  }
  const parsed = text === '' ? undefined : parseOrKeep(text);
  if (response.ok) return { headers: response.headers, body: parsed };
  const said = findText(parsed, ['message', 'detail', 'faultstring']) ?? text.replace(/<[^>]*>/g, ' ');
  const detail = said.replace(/\s+/g, ' ').trim().slice(0, MOST_DETAIL_LENGTH);
  throw new CloudError(name, response.status, detail, findText(parsed, ['code']));
}

type Query = Readonly<Record<string, string | number | boolean>>;
type Send = (method: string, path: string, body?: unknown) => Promise<unknown>;

/** Returns the link to a list's next page, from whichever field its service uses. */
function nextLinkOf(page: Readonly<Record<string, unknown>>, key: string): string | undefined {
  const links = page[`${key}_links`];
  const next = Array.isArray(links)
    ? links.find(({ rel }) => rel === 'next')?.href
    : (page.next ?? (page.links as { next?: unknown } | undefined)?.next);
  return typeof next === 'string' ? next : undefined;
}

function withQuery(path: string, query: Query): string {
  const text = new URLSearchParams(
    Object.entries(query).map(([key, value]): [string, string] => [key, String(value)]),
  );
  return text.size > 0 ? `${path}?${text}` : path;
}

/** One service. Paths are relative to its versioned address, and callers encode any name that they put in one. */
export class Service {
  private readonly send: Send;

  constructor(send: Send) {
    this.send = send;
  }

  get<T>(path: string, query: Query = {}): Promise<T> {
    return this.send('GET', withQuery(path, query)) as Promise<T>;
  }

  /** Returns undefined for what does not exist. */
  find<T>(path: string, query: Query = {}): Promise<T | undefined> {
    return this.get<T>(path, query).catch(ignoring(404));
  }

  /**
   * Returns the items under `key` of all pages. Only the query of a link is used, since a service behind a proxy
   * often names an address that its clients cannot reach.
   */
  async list<T>(path: string, key: string, query: Query = {}): Promise<T[]> {
    const pages: T[][] = [];
    const followed = new Set<string>();
    for (let paging = {}; ; ) {
      const page = await this.get<Record<string, unknown> | undefined>(path, { ...query, ...paging });
      const items = page?.[key];
      if (!page || !Array.isArray(items)) throw new Error(`The reply to GET ${path} has no list of ${key}`);
      pages.push(items);
      const next = nextLinkOf(page, key);
      if (next === undefined || items.length === 0) return pages.flat();
      if (followed.has(next)) throw new Error(`The pages of GET ${path} go round in a circle`);
      followed.add(next);
      const asked = [...new URLSearchParams(next.split('?')[1])];
      paging = Object.fromEntries(asked.filter(([name]) => ['marker', 'limit', 'offset'].includes(name)));
    }
  }

  post<T>(path: string, body: unknown): Promise<T> {
    return this.send('POST', path, body) as Promise<T>;
  }

  put<T>(path: string, body?: unknown): Promise<T> {
    return this.send('PUT', path, body) as Promise<T>;
  }

  patch<T>(path: string, body: unknown): Promise<T> {
    return this.send('PATCH', path, body) as Promise<T>;
  }

  /** Deleting what is already gone is no error. */
  async delete(path: string): Promise<void> {
    await this.send('DELETE', path).catch(ignoring(404));
  }
}
