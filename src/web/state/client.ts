// The page's API client.
import { createClient, type Provider } from '../../client/index.ts';
import { browserSession } from '../../client/sign-in.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { fetchForPage, fetchInTime } from './sending.ts';
import { Store } from './store.ts';

/** The URL of the folder that the page came from, so that a site can be served under a path prefix. */
export const SITE_URL = new URL('.', location.href).href.replace(/\/$/, '');

/** Counts the replies with status 401. Each one makes the page check its session. */
export const unauthorizedCount = new Store(0);

export const client = createClient({
  url: SITE_URL,
  token: null,
  async fetch(url, init) {
    const response = await fetchForPage(url, init);
    if (response.status === 401) unauthorizedCount.set(unauthorizedCount.value + 1);
    return response;
  },
});

export const sessionApi = browserSession({ url: SITE_URL, fetch: fetchInTime });

/** This is well within the length of a selector, and of a percent-encoded URL that proxies accept. */
const MAX_NAME_LIST_LENGTH = 2000;

/** Fetches providers by name. If one request cannot name them all, it fetches only the first ones. */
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
