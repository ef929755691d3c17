import { LeaseholdError, rootCause, UnreachableError } from './errors.ts';
import type { Problem } from './types.ts';

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:8080`. */
  readonly url: string;
  /** The token is null on the site's own web page, where the session cookie stands in for it. */
  readonly token: string | null;
  readonly fetch?: ((url: string, init: RequestInit) => Response | Promise<Response>) | undefined;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
}

export interface PostOptions extends CallOptions {
  /** A key makes the call safe to retry: the same key gets the first successful reply again. */
  readonly idempotencyKey?: string | undefined;
  /** Called if the key was used before. The reply is then the first one, and may be out of date. */
  readonly onRepeat?: (() => void) | undefined;
}

export interface MatchOptions extends PostOptions {
  /** The change is refused unless the object is still at this `version`. 0 means that it must not exist. */
  readonly ifMatch?: number | undefined;
}

interface Call extends MatchOptions {
  readonly query?: object | undefined;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
}

/** This header tells the server that the request does not come from another site's form. */
export const OWN_PAGE = { 'x-requested-with': 'leasehold' };

function queryString(query: object = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const text = new URLSearchParams(
    given.map(([name, value]): [string, string] => [name, String(value)]),
  ).toString();
  return text && `?${text}`;
}

function isProblem(body: unknown): body is Problem {
  return typeof body === 'object' && body !== null && 'code' in body && 'detail' in body;
}

/** Sends requests to one server, and turns every failure into one of the client's two errors. */
export class Transport {
  readonly url: string;
  private readonly root: string;
  private readonly token: string | undefined;
  private readonly fetch: NonNullable<ClientOptions['fetch']>;

  constructor(options: ClientOptions, root = '/api/v1') {
    this.root = root;
    this.url = options.url.trim().replace(/(?:\/api\/v1)?\/*$/, '');
    this.token = options.token?.trim();
    this.fetch = options.fetch ?? ((url, init) => fetch(url, init));
    if (!/^https?:\/\/./i.test(this.url)) {
      throw new UnreachableError(options.url, 'an address begins with http:// or https://');
    }
    // This is checked here because the error from `fetch` would quote the secret.
    if (/[^ -~]/.test(this.token ?? '')) {
      const detail = 'The token has a line break or another character that no token has; copy it again';
      throw new LeaseholdError({ status: 401, title: 'Unauthenticated', code: 'unauthenticated', detail });
    }
  }

  async json<T>(method: string, path: string, call: Call = {}): Promise<T> {
    return (await this.bodyOf(await this.send(method, path, call), call)) as T;
  }

  /** Returns a successful response with its body unread, or throws. */
  async send(method: string, path: string, call: Call): Promise<Response> {
    const init: RequestInit = {
      method,
      headers: this.headersOf(call),
      body: call.body === undefined ? undefined : JSON.stringify(call.body),
      signal: call.signal,
    };
    const url = `${this.url}${this.root}${path}${queryString(call.query)}`;
    const response = await this.overNetwork(call, async () => this.fetch(url, init));
    if (response.headers.has('idempotent-replayed')) call.onRepeat?.();
    if (response.ok) return response;
    const body = await this.bodyOf(response, call);
    throw isProblem(body) ? new LeaseholdError(body) : this.notLeaseholdError(response);
  }

  /**
   * Runs a step that uses the network, and turns its failure into an `UnreachableError`. The caller's own
   * abort is thrown unchanged.
   */
  async overNetwork<T>({ signal }: CallOptions, step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      throw signal?.aborted ? error : new UnreachableError(this.url, rootCause(error), error);
    }
  }

  private headersOf(call: Call): Record<string, string> {
    return {
      ...(this.token === undefined ? OWN_PAGE : { authorization: `Bearer ${this.token}` }),
      ...(call.body !== undefined && { 'content-type': 'application/json' }),
      ...(call.idempotencyKey !== undefined && { 'idempotency-key': call.idempotencyKey }),
      ...(call.ifMatch !== undefined && { 'if-match': `"${call.ifMatch}"` }),
      ...call.headers,
    };
  }

  private async bodyOf(response: Response, call: Call): Promise<unknown> {
    const text = await this.overNetwork(call, () => response.text());
    try {
      return JSON.parse(text);
    } catch {
      throw this.notLeaseholdError(response);
    }
  }

  private notLeaseholdError({ status }: Response): UnreachableError {
    return new UnreachableError(this.url, `something else answered, with HTTP ${status}`);
  }
}
