import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Me } from '../../client/index.ts';
import { nameOf, standingText } from '../format/people.ts';
import { Button } from '../parts/button.tsx';
import { ErrorNotice } from '../parts/notice.tsx';
import { Loading } from '../parts/states.tsx';
import { useAction } from '../state/action.ts';
import { arrival } from '../state/arrival.ts';
import { cookie } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { signIn } from '../state/session.ts';
import { Door } from './door.tsx';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

export interface LandingProps {
  readonly secret: string;
  /** Who this browser is signed in as already. */
  readonly signedIn: Me | undefined;
}

export function leaveLanding(): void {
  arrival.set(undefined);
}

export function DeadEnd({
  title,
  error,
  signedIn,
}: {
  title: string;
  error: unknown;
  signedIn: Me | undefined;
}): VNode {
  return (
    <Door title={title}>
      <ErrorNotice error={error} />
      <Button kind="primary" onClick={leaveLanding}>
        {signedIn ? `Go on as ${nameOf(signedIn)}` : 'Sign in another way'}
      </Button>
    </Door>
  );
}

/**
 * Anyone can send a browser to a link of their own, to have its owner work in their account. So it asks first,
 * unless it changes nobody's identity or is the first sign-in to a server on this very machine.
 */
export function Link({ secret, signedIn }: LandingProps): VNode {
  const { data: holder, error } = useLoad(() => cookie.holderOfLink(secret), [secret]);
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
    return <DeadEnd title="This link does not work" error={failure} signedIn={signedIn} />;
  if (!holder || isHarmless) return <Loading label="Signing in…" />;
  return (
    <Door title={`Sign in as ${nameOf(holder)}?`}>
      <p>
        This link signs you in as {nameOf(holder)}, who is {standingText(holder) || 'in no project'}. Go on
        only if you asked for it yourself.
      </p>
      <Button kind="primary" isBusy={enter.isBusy} onClick={() => enter.run()}>
        Sign in as {nameOf(holder)}
      </Button>
      <Button onClick={leaveLanding}>{signedIn ? `Stay ${nameOf(signedIn)}` : 'Cancel'}</Button>
    </Door>
  );
}
