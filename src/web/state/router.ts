import { INVITE_PAGE } from '../../model/credentials.ts';
import { Store, useStore } from './store.ts';

/** The invite, or the sign-in link, by which someone came. */
export const landingLink = new Store<
  { readonly kind: 'invite' | 'link'; readonly secret: string } | undefined
>(undefined);

/** Moves a secret from the address into memory, so that neither a copied address nor Back gives it away. */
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

/** A link's target: `href(['leases', id])`, `href(['timeline'], { from })`. It keeps the time zone. */
export function href(path: readonly string[], query: Query = {}): string {
  const given = Object.entries({ tz: route.value.query.get('tz'), ...query }).flatMap(([name, value]) =>
    (value ?? '') === '' ? [] : [[name, String(value)]],
  );
  const text = String(new URLSearchParams(given)).replace(/%(?:2C|2F|3A)/g, decodeURIComponent);
  return `#/${path.map(encodeURIComponent).join('/')}${text && `?${text}`}`;
}

/** Goes to what `href` made. With `replace`, Back skips the place that is left. */
export function navigate(target: string, how: 'push' | 'replace' = 'push'): void {
  if (target === location.hash) return;
  history[how === 'push' ? 'pushState' : 'replaceState'](null, '', target);
  route.set(currentRoute());
}

/** Changes some of the query, and keeps the rest. */
export function setQuery(changes: Query, how: 'push' | 'replace' = 'replace'): void {
  const { path, query } = route.value;
  navigate(href(path, { ...Object.fromEntries(query), ...changes }), how);
}
