import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Client } from '../../client/client.ts';
import { createClient, type Invite as Terms } from '../../client/index.ts';
import { nameOf, standingText } from '../format/people.ts';
import { Button } from '../parts/button.tsx';
import { Copyable } from '../parts/copy.tsx';
import { ErrorNotice, Notice } from '../parts/notice.tsx';
import { Loading } from '../parts/states.tsx';
import { useAction } from '../state/action.ts';
import { SITE_URL } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { signIn } from '../state/session.ts';
import { useZone } from '../state/zone.ts';
import { Door } from './door.tsx';
import { DeadEnd, type LandingProps, leaveLanding } from './link.tsx';

function invitesOf(secret: string): Client['invites'] {
  if (secret === '') throw new Error('This link is not whole. Copy all of it, with what follows the #');
  return createClient({ url: SITE_URL, token: secret }).invites;
}

function offerText(terms: Terms): string {
  const inviter = terms.invitedBy.startsWith('token:') ? 'You are invited' : `${terms.invitedBy} invites you`;
  const standing = standingText(terms);
  return `${inviter} to ${terms.newUser ? 'join' : 'sign in to'} ${location.host} as ${terms.user}${standing && `, ${standing}`}.`;
}

/** A session ends, and the invite is spent, so the token is the person's only way back in. */
function Welcome({ user, token, error }: { user: string; token: string; error: unknown }): VNode {
  return (
    <Door title={`Welcome, ${user}`}>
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
    </Door>
  );
}

export function Invite({ secret, signedIn }: LandingProps): VNode {
  const zone = useZone();
  const { data: terms, error } = useLoad(() => invitesOf(secret).own(), [secret]);
  const [token, setToken] = useState<string>();
  const accept = useAction(async () => {
    const { token = '' } = await invitesOf(secret).accept();
    await signIn(token).finally(() => setToken(token));
  });
  if (error !== undefined)
    return <DeadEnd title="This invite does not work" error={error} signedIn={signedIn} />;
  if (!terms) return <Loading />;
  if (token) return <Welcome user={terms.user} token={token} error={accept.error} />;
  return (
    <Door title="You are invited">
      <p>{offerText(terms)}</p>
      {signedIn && <Notice tone="warn">Accepting ends this browser’s session as {nameOf(signedIn)}.</Notice>}
      <ErrorNotice error={accept.error} />
      <Button kind="primary" isBusy={accept.isBusy} onClick={() => accept.run()}>
        Accept and sign in
      </Button>
      {signedIn && <Button onClick={leaveLanding}>Stay {nameOf(signedIn)}</Button>}
      <p class="door-help muted small">
        It works once, until {zone.dayAndTime(terms.expires)}. Looking at it does not use it up.
      </p>
    </Door>
  );
}
