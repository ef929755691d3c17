// The screen that an invite link opens.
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
import { useZone } from '../state/preferences.ts';
import { signIn } from '../state/session.ts';
import { InvalidLink, type LandingProps, leaveLanding } from './link.tsx';
import { AuthScreen } from './sign-in.tsx';

function inviteClient(secret: string): Client['invites'] {
  if (secret === '') throw new Error('This link is not whole. Copy all of it, with what follows the #');
  return createClient({ url: SITE_URL, token: secret }).invites;
}

function offerText(terms: Terms): string {
  const inviter = terms.invitedBy.startsWith('token:') ? 'You are invited' : `${terms.invitedBy} invites you`;
  const roles = rolesText(terms);
  return `${inviter} to ${terms.newUser ? 'join' : 'sign in to'} ${location.host} as ${terms.user}${roles && `, ${roles}`}.`;
}

/** Shows the new token, which is the only way to sign in again once the session has expired. */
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
      <Button kind="primary" onClick={leaveLanding}>
        I have kept it
      </Button>
    </AuthScreen>
  );
}

export function InviteLanding({ secret, signedIn }: LandingProps): VNode {
  const zone = useZone();
  const { data: terms, error } = useLoad(() => inviteClient(secret).own(), [secret]);
  const [token, setToken] = useState<string>();
  const accept = useAction(async () => {
    const { token = '' } = await inviteClient(secret).accept();
    await signIn(token).finally(() => setToken(token));
  });
  if (error !== undefined)
    return <InvalidLink title="This invite does not work" error={error} signedIn={signedIn} />;
  if (!terms) return <Loading />;
  if (token) return <Welcome user={terms.user} token={token} error={accept.error} />;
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
