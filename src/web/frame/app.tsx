import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Failure, Loading } from '../parts/states.tsx';
import { Toasts } from '../parts/toast.tsx';
import { SignIn } from '../sign-in/sign-in.tsx';
import { refreshSession, SessionContext, visit } from '../state/session.ts';
import { useStore } from '../state/store.ts';
import { Frame } from './frame.tsx';

function Screen(): VNode {
  const current = useStore(visit);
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
