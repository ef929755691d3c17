import { INVITE_PAGE } from '../../model/credentials.ts';
import { Store } from './store.ts';

/** The invite, or the sign-in link, by which someone came. */
export const arrival = new Store<{ readonly kind: 'invite' | 'link'; readonly secret: string } | undefined>(
  undefined,
);

/** Moves a secret from the address into memory, so that neither a copied address nor Back gives it away. */
export function takeSecretFromAddress(): void {
  const secret = /^#(lh[il]_\w*)/.exec(location.hash)?.[1];
  const isInvite = location.pathname.endsWith(INVITE_PAGE) || secret?.startsWith('lhi_');
  if (!isInvite && secret === undefined) return;
  history.replaceState(null, '', '.');
  arrival.set({ kind: isInvite ? 'invite' : 'link', secret: secret ?? '' });
}
