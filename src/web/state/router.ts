// The router. The route is kept in the URL's fragment, as in `#/leases/ID?tz=UTC`.
import { INVITE_PAGE } from '../../model/credentials.ts';
import { Store, useStore } from './store.ts';

/** The invite or sign-in link that opened the page, if any. */
export const landingLink = new Store<
  { readonly kind: 'invite' | 'link'; readonly secret: string } | undefined
>(undefined);

/** Moves a link's secret from the URL into memory, so that no copied URL or history entry reveals it. */
function takeSecretFromAddress(): void {
  const secret = /^#(lh[il]_\w*)/.exec(location.hash)?.[1];
  const isInvite = location.pathname.endsWith(INVITE_PAGE) || secret?.startsWith('lhi_');
  if (!isInvite && secret === undefined) return;
  history.replaceState(null, '', '.');
  landingLink.set({ kind: isInvite ? 'invite' : 'link', secret: secret ?? '' });
}

/** `#/leases/ID?tz=UTC` has the path `['leases', 'ID']`. */
interface Route {
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

/** An entry that is empty, null or undefined is left out. */
type Query = Readonly<Record<string, string | number | null | undefined>>;

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function currentRoute(): Route {
  takeSecretFromAddress();
  const [, path = '', query = ''] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path: path.split('/').filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

export const route = new Store(currentRoute());

addEventListener('hashchange', () => route.set(currentRoute()));

export function useRoute(): Route {
  return useStore(route);
}

/** Builds a link that keeps the time zone: `href(['leases', id])`, `href(['timeline'], { from })`. */
export function href(path: readonly string[], query: Query = {}): string {
  const given = Object.entries({ tz: route.value.query.get('tz'), ...query }).flatMap(([name, value]) =>
    (value ?? '') === '' ? [] : [[name, String(value)]],
  );
  const text = String(new URLSearchParams(given)).replace(/%(?:2C|2F|3A)/g, decodeURIComponent);
  return `#/${path.map(encodeURIComponent).join('/')}${text && `?${text}`}`;
}

/** Goes to a link from `href`. With `replace`, it replaces the current entry of the history. */
export function navigate(target: string, how: 'push' | 'replace' = 'push'): void {
  if (target === location.hash) return;
  history[how === 'push' ? 'pushState' : 'replaceState'](null, '', target);
  route.set(currentRoute());
}

/** Changes some parameters of the query, and keeps the rest. */
export function setQuery(changes: Query, how: 'push' | 'replace' = 'replace'): void {
  const { path, query } = route.value;
  navigate(href(path, { ...Object.fromEntries(query), ...changes }), how);
}
