// The page's entry point. It shows a sign-in screen, or the shell once someone is signed in.
import './main.css';
import { render, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Toasts } from './components/messages.tsx';
import { ErrorState, Loading } from './components/placeholders.tsx';
import { Shell } from './shell/shell.tsx';
import { InviteLanding } from './sign-in/invite.tsx';
import { LinkLanding } from './sign-in/link.tsx';
import { SignIn } from './sign-in/sign-in.tsx';
import { landingLink } from './state/router.ts';
import { authState, refreshSession, SessionContext } from './state/session.ts';
import { useStore } from './state/store.ts';

function Screen(): VNode {
  const current = useStore(authState);
  const arrived = useStore(landingLink);
  if (arrived && (current.state === 'in' || current.state === 'out')) {
    const Landing = arrived.kind === 'invite' ? InviteLanding : LinkLanding;
    const signedIn = current.state === 'in' ? current.session.me : undefined;
    return <Landing key={arrived.secret} secret={arrived.secret} signedIn={signedIn} />;
  }
  switch (current.state) {
    case 'loading':
      return <Loading />;
    case 'failed':
      return <ErrorState error={current.error} onRetry={refreshSession} />;
    case 'out':
      return <SignIn {...current} />;
    case 'in':
      return (
        <SessionContext.Provider value={current.session}>
          <Shell key={current.session.me.actor} />
        </SessionContext.Provider>
      );
  }
}

function App(): VNode {
  useEffect(() => void refreshSession(), []);
  return (
    <>
      <Screen />
      <Toasts />
    </>
  );
}

render(<App />, document.body);
