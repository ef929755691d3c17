import { createClient, type Provider } from '../../client/index.ts';
import { browserSession } from '../../client/sign-in.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { Store } from './store.ts';

/** The folder that the page came from, so that a site may sit behind a path prefix. */
export const SITE_URL = new URL('.', location.href).href.replace(/\/$/, '');

/** Counts the replies that did not accept the session. */
export const unauthorizedCount = new Store(0);

export const client = createClient({
  url: SITE_URL,
  token: null,
  async fetch(url, init) {
    const response = await fetch(url, init);
    if (response.status === 401) unauthorizedCount.set(unauthorizedCount.value + 1);
    return response;
  },
});

export const sessionApi = browserSession({ url: SITE_URL });

/** Well within a selector's bound, and within what proxies take as an address once it is percent-encoded. */
const MAX_NAME_LIST_LENGTH = 2000;

/** The first of these providers, as many as one request can name. */
export async function fetchProviders(
  names: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, Provider>> {
  let length = 0;
  const asked = names.filter((name) => {
    length += encodeURIComponent(`${name},`).length;
    return length <= MAX_NAME_LIST_LENGTH;
  });
  if (asked.length === 0) return new Map();
  const { items } = await client.providers.list(
    { where: `name in (${asked.join(',')})`, limit: BOUNDS.pageSize },
    { signal },
  );
  return new Map(items.map((provider) => [provider.name, provider]));
}
