import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Failure, Loading } from '../parts/states.tsx';
import { Toasts } from '../parts/toast.tsx';
import { Invite } from '../sign-in/invite.tsx';
import { Link } from '../sign-in/link.tsx';
import { SignIn } from '../sign-in/sign-in.tsx';
import { arrival } from '../state/arrival.ts';
import { refreshSession, SessionContext, visit } from '../state/session.ts';
import { useStore } from '../state/store.ts';
import { Frame } from './frame.tsx';

function Screen(): VNode {
  const current = useStore(visit);
  const arrived = useStore(arrival);
  if (arrived && (current.state === 'in' || current.state === 'out')) {
    const Landing = arrived.kind === 'invite' ? Invite : Link;
    const signedIn = current.state === 'in' ? current.session.me : undefined;
    return <Landing key={arrived.secret} secret={arrived.secret} signedIn={signedIn} />;
  }
  switch (current.state) {
    case 'loading':
      return <Loading />;
    case 'failed':
      return <Failure error={current.error} onRetry={refreshSession} />;
    case 'out':
      return <SignIn {...current} />;
    case 'in':
      return (
        <SessionContext.Provider value={current.session}>
          <Frame key={current.session.me.actor} />
        </SessionContext.Provider>
      );
  }
}

export function App(): VNode {
  useEffect(() => void refreshSession(), []);
  return (
    <>
      <Screen />
      <Toasts />
    </>
  );
}
