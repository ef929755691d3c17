// The screen that an invite link opens.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Client } from '../../client/client.ts';
import { createClient, type Invite as Terms } from '../../client/index.ts';
import { Button, Copyable } from '../components/button.tsx';
import { ErrorNotice, Notice } from '../components/messages.tsx';
import { Loading } from '../components/placeholders.tsx';
import { displayName, rolesText } from '../format/text.ts';
import { useAction } from '../state/action.ts';
import { SITE_URL } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { readPreference, savePreference, useZone } from '../state/preferences.ts';
import { TIMEOUT_MS } from '../state/sending.ts';
import { signIn } from '../state/session.ts';
import { InvalidLink, type LandingProps, leaveLanding } from './link.tsx';
import { AuthScreen } from './sign-in.tsx';

function inviteClient(secret: string): Client['invites'] {
  if (secret === '') throw new Error('This link is not whole. Copy all of it, with what follows the #');
  return createClient({ url: SITE_URL, token: secret }).invites;
}

function offerText(terms: Terms): string {
  const inviter = terms.invitedBy.includes(':') ? 'You are invited' : `${terms.invitedBy} invites you`;
  const roles = rolesText(terms);
  return `${inviter} to ${terms.newUser ? 'join' : 'sign in to'} ${location.host} as ${terms.user}${roles && `, ${roles}`}.`;
}

const SALT = 'invite-salt';
const newSalt = bytesToHex(randomBytes(32));

/**
 * Returns the token that this browser asks for when it accepts an invite. It follows from the link and from a salt
 * that the browser keeps. So after a lost reply or a reload the link leads to the same token, and no secret is stored.
 */
function tokenFor(secret: string): string {
  return `lh_${bytesToHex(sha256(utf8ToBytes(secret + (readPreference(SALT) ?? newSalt))))}`;
}

/** Returns the user that the token signs in, if this browser's acceptance did arrive. Otherwise it throws `failure`. */
async function acceptedAs(secret: string, failure: unknown): Promise<string> {
  const me = await createClient({ url: SITE_URL, token: tokenFor(secret) })
    .me({ signal: AbortSignal.timeout(TIMEOUT_MS) })
    .catch(() => Promise.reject(failure));
  return me.actor;
}

/** Accepts the invite unless that was done already, and returns its user. */
async function acceptOnce(secret: string): Promise<string> {
  savePreference(SALT, readPreference(SALT) ?? newSalt);
  try {
    return (
      (
        await inviteClient(secret).accept({
          token: tokenFor(secret),
          signal: AbortSignal.timeout(TIMEOUT_MS),
        })
      ).user ?? ''
    );
  } catch (error) {
    return acceptedAs(secret, error);
  }
}

function finishWelcome(): void {
  savePreference(SALT, null);
  leaveLanding();
}

/** Shows the new token, with which the person can sign in again once the session has expired. */
function Welcome({ user, token, error }: { user: string; token: string; error: unknown }): VNode {
  return (
    <AuthScreen title={`Welcome, ${user}`}>
      <p>
        This is your token. Keep it in your password manager: it is shown only now, and you need it to sign in
        again.
      </p>
      <Copyable label="your token" text={token} />
      <p class="muted small">To use the command line, run this and paste the token:</p>
      <Copyable label="the command" text={`leasehold login ${SITE_URL}`} />
      <ErrorNotice error={error} />
      <Button kind="primary" onClick={finishWelcome}>
        I have kept it
      </Button>
    </AuthScreen>
  );
}

export function InviteLanding({ secret, signedIn }: LandingProps): VNode {
  const zone = useZone();
  const [user, setUser] = useState<string>();
  const accept = useAction(async () => {
    const name = await acceptOnce(secret);
    await signIn(tokenFor(secret)).finally(() => setUser(name));
  });
  const { data: terms, error } = useLoad(
    async () =>
      inviteClient(secret)
        .own()
        .catch(async (failure: unknown) => {
          if (readPreference(SALT) === null) throw failure;
          await acceptedAs(secret, failure);
          await accept.run();
          return undefined;
        }),
    [secret],
  );
  if (user !== undefined) return <Welcome user={user} token={tokenFor(secret)} error={accept.error} />;
  if (error !== undefined)
    return <InvalidLink title="This invite does not work" error={error} signedIn={signedIn} />;
  if (!terms) return <Loading />;
  return (
    <AuthScreen title="You are invited">
      <p>{offerText(terms)}</p>
      {signedIn && (
        <Notice tone="warn">Accepting ends this browser’s session as {displayName(signedIn)}.</Notice>
      )}
      <ErrorNotice error={accept.error} />
      <Button kind="primary" isBusy={accept.isBusy} onClick={() => accept.run()}>
        Accept and sign in
      </Button>
      {signedIn && <Button onClick={leaveLanding}>Stay {displayName(signedIn)}</Button>}
      <p class="auth-screen-help muted small">
        It works once, until {zone.dayAndTime(terms.expires)}. Looking at it does not use it up.
      </p>
    </AuthScreen>
  );
}
