// The screen that a sign-in link opens.
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Me } from '../../client/index.ts';
import { Button } from '../components/button.tsx';
import { ErrorNotice } from '../components/messages.tsx';
import { Loading } from '../components/placeholders.tsx';
import { displayName, rolesText } from '../format/text.ts';
import { useAction } from '../state/action.ts';
import { sessionApi } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { landingLink } from '../state/router.ts';
import { signIn } from '../state/session.ts';
import { AuthScreen } from './sign-in.tsx';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

export interface LandingProps {
  readonly secret: string;
  /** The user that this browser is already signed in as, if any. */
  readonly signedIn: Me | undefined;
}

export function leaveLanding(): void {
  landingLink.set(undefined);
}

export function InvalidLink(props: { title: string; error: unknown; signedIn: Me | undefined }): VNode {
  const { title, error, signedIn } = props;
  return (
    <AuthScreen title={title}>
      <ErrorNotice error={error} />
      <Button kind="primary" onClick={leaveLanding}>
        {signedIn ? `Go on as ${displayName(signedIn)}` : 'Sign in another way'}
      </Button>
    </AuthScreen>
  );
}

/**
 * Signs in with a link, after asking. An attacker could otherwise send their own link to make a victim work
 * in the attacker's account. It does not ask if:
 * - the link is for the user who is already signed in, or
 * - nobody is signed in and the server is on this computer.
 */
export function LinkLanding({ secret, signedIn }: LandingProps): VNode {
  const { data: holder, error } = useLoad(() => sessionApi.holderOfLink(secret), [secret]);
  const enter = useAction(async () => {
    await signIn(secret);
    leaveLanding();
  });
  const isHarmless = signedIn ? signedIn.actor === holder?.actor : LOOPBACK.test(location.hostname);
  useEffect(() => {
    if (holder && isHarmless) void enter.run();
  }, [holder]);
  const failure = error ?? enter.error;
  if (failure !== undefined)
    return <InvalidLink title="This link does not work" error={failure} signedIn={signedIn} />;
  if (!holder || isHarmless) return <Loading label="Signing in…" />;
  return (
    <AuthScreen title={`Sign in as ${displayName(holder)}?`}>
      <p>
        This link signs you in as {displayName(holder)}, who is {rolesText(holder) || 'in no project'}. Go on
        only if you asked for it yourself.
      </p>
      <Button kind="primary" isBusy={enter.isBusy} onClick={() => enter.run()}>
        Sign in as {displayName(holder)}
      </Button>
      <Button onClick={leaveLanding}>{signedIn ? `Stay ${displayName(signedIn)}` : 'Cancel'}</Button>
    </AuthScreen>
  );
}
