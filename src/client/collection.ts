import type { CallOptions, MatchOptions, PostOptions, Transport } from './transport.ts';
import type { Page, PageQuery } from './types.ts';

const LARGEST_PAGE = 1000;

export interface Listing<Item, Query> {
  /** Returns one page. */
  list(query?: Query, options?: CallOptions): Promise<Page<Item>>;
  /** Yields every item, fetching pages as they are needed. */
  all(query?: Query, options?: CallOptions): AsyncGenerator<Item, void>;
}

export interface DeleteOptions extends MatchOptions {
  /** Why. It is kept with the change, and its event carries it. */
  readonly reason?: string | undefined;
}

export interface Collection<Item, Query> extends Listing<Item, Query> {
  get(key: string, options?: CallOptions): Promise<Item>;
  delete(key: string, options?: DeleteOptions): Promise<Item>;
}

export type Create<Body, Item> = (body: Body, options?: PostOptions) => Promise<Item>;
export type Put<Body, Item> = (name: string, body?: Body, options?: MatchOptions) => Promise<Item>;
export type Update<Body, Item> = (key: string, body: Body, options?: MatchOptions) => Promise<Item>;
export type Action<Item> = (id: string, options?: MatchOptions) => Promise<Item>;

/** Makes the calls on the objects under one path. */
export class Endpoint<Item> {
  private readonly transport: Transport;
  private readonly path: string;

  constructor(transport: Transport, path: string) {
    this.transport = transport;
    this.path = path;
  }

  listing<Query extends PageQuery>(): Listing<Item, Query> {
    const list = (query?: PageQuery, options?: CallOptions): Promise<Page<Item>> =>
      this.transport.json('GET', this.path, { ...options, query });
    return {
      list,
      async *all(query, options) {
        let cursor = query?.cursor;
        do {
          const page = await list({ ...query, limit: query?.limit ?? LARGEST_PAGE, cursor }, options);
          yield* page.items;
          cursor = page.next ?? undefined;
        } while (cursor !== undefined);
      },
    };
  }

  collection<Query extends PageQuery>(): Collection<Item, Query> {
    return {
      ...this.listing<Query>(),
      get: (key, options) => this.transport.json('GET', this.pathOf(key), options),
      delete: (key, options) =>
        this.transport.json('DELETE', this.pathOf(key), { ...options, query: { reason: options?.reason } }),
    };
  }

  create<Body, Made = Item>(): Create<Body, Made> {
    return (body, options) => this.transport.json('POST', this.path, { ...options, body });
  }

  put<Body>(): Put<Body, Item> {
    return (name, body, options) =>
      this.transport.json('PUT', this.pathOf(name), { ...options, body: body ?? {} });
  }

  update<Body>(): Update<Body, Item> {
    return (key, body, options) => this.transport.json('PATCH', this.pathOf(key), { ...options, body });
  }

  action(verb: string): Action<Item> {
    return (id, options) => this.post(id, verb, undefined, options);
  }

  post(id: string, verb: string, body: unknown, options?: PostOptions): Promise<Item> {
    return this.transport.json('POST', `${this.pathOf(id)}/${verb}`, { ...options, body });
  }

  pathOf(key: string): string {
    return `${this.path}/${encodeURIComponent(key)}`;
  }
}

/** Gathers what `all` yields: `await collect(client.leases.all())`. */
export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const gathered: T[] = [];
  for await (const item of items) gathered.push(item);
  return gathered;
}
