import type { Provider } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { client } from '../state/client.ts';

/** Well within a selector's bound, and within what proxies take as an address once it is percent-encoded. */
const LONGEST_LIST = 2000;

/** The first of these providers, as many as one request can name. */
export async function providersNamed(
  names: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, Provider>> {
  let length = 0;
  const asked = names.filter((name) => {
    length += encodeURIComponent(`${name},`).length;
    return length <= LONGEST_LIST;
  });
  if (asked.length === 0) return new Map();
  const { items } = await client.providers.list(
    { where: `name in (${asked.join(',')})`, limit: BOUNDS.pageSize },
    { signal },
  );
  return new Map(items.map((provider) => [provider.name, provider]));
}
