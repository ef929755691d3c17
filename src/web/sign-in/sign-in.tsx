// The sign-in screen, and the layout that it shares with the screens of links and invites.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { LeaseholdError } from '../../client/index.ts';
import { Button, LinkButton } from '../components/button.tsx';
import { TextField } from '../components/field.tsx';
import { Logo } from '../components/icon.tsx';
import { ErrorNotice, Notice } from '../components/messages.tsx';
import { useTitle } from '../components/page.tsx';
import { useAction } from '../state/action.ts';
import { sessionApi } from '../state/client.ts';
import { landingLink, useRoute } from '../state/router.ts';
import { signIn } from '../state/session.ts';

/** Lays out a screen that is shown before sign-in. */
export function AuthScreen({ title, children }: { title: string; children: ComponentChildren }): VNode {
  useTitle(title);
  return (
    <main class="auth-screen stack">
      <p class="auth-screen-brand">
        <Logo size={32} />
        Leasehold
      </p>
      <div class="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

/** The server accepts a return path of up to 1,000 characters. */
const MAX_RETURN_PATH_LENGTH = 990;

/** Replaces the advice of a refusal that has no cause, because it is written for the command line. */
function rewordForPage(error: unknown): unknown {
  if (!(error instanceof LeaseholdError) || error.code !== 'unauthenticated' || error.problem.cause)
    return error;
  return new Error(`${error.detail.split(';')[0]}. Check that you copied all of it, or ask an administrator`);
}

/** Signs in with a pasted token. It also accepts a whole invite or sign-in link. */
async function signInWith(pasted: string): Promise<void> {
  const [secret, kind] = /lh([il])_\w+/.exec(pasted) ?? [];
  if (secret) landingLink.set({ kind: kind === 'i' ? 'invite' : 'link', secret });
  else await signIn(pasted);
}

function TokenForm({ isOnlyWay }: { isOnlyWay: boolean }): VNode {
  const [token, setToken] = useState('');
  const action = useAction(signInWith);
  const submit = (event: Event): void => {
    event.preventDefault();
    void action.run(token);
  };
  return (
    <form class="stack" onSubmit={submit}>
      <TextField
        label={isOnlyWay ? 'Token' : 'Or use a token'}
        type="password"
        autocomplete="current-password"
        placeholder="lh_…"
        required
        autofocus={isOnlyWay}
        value={token}
        onChange={(text) => setToken(text.trim())}
      />
      <ErrorNotice error={rewordForPage(action.error)} />
      <Button type="submit" kind={isOnlyWay ? 'primary' : 'plain'} isBusy={action.isBusy}>
        Sign in
      </Button>
    </form>
  );
}

function MailForm(): VNode {
  const [email, setEmail] = useState('');
  const [sentTo, setSentTo] = useState<string>();
  const action = useAction(async () => {
    await sessionApi.mailLink(email);
    setSentTo(email);
  });
  const submit = (event: Event): void => {
    event.preventDefault();
    void action.run();
  };
  return (
    <form class="stack" onSubmit={submit}>
      <TextField
        label="Or get a link by email"
        type="email"
        autocomplete="email"
        required
        value={email}
        onChange={setEmail}
      />
      <ErrorNotice error={action.error} />
      {sentTo === email && (
        <Notice isAlert>
          If an account has that address, a link is on its way. It works for an hour. If none comes, ask a
          lead of your project.
        </Notice>
      )}
      <Button type="submit" isBusy={action.isBusy}>
        Mail me a link
      </Button>
    </form>
  );
}

/** The sign-in form leaves the URL unchanged, so that signing in leads to the view that was requested. */
export function SignIn(props: {
  hasIdentityProvider: boolean;
  canMailLinks: boolean;
  hasExpired: boolean;
}): VNode {
  const { hasIdentityProvider, canMailLinks, hasExpired } = props;
  useRoute();
  const view = location.hash.length <= MAX_RETURN_PATH_LENGTH ? location.hash.replaceAll('\\', '%5C') : '';
  return (
    <AuthScreen title="Sign in">
      {hasExpired && <Notice isAlert>Your session has ended. Sign in to go on where you were.</Notice>}
      {hasIdentityProvider && (
        <LinkButton kind="primary" href={`auth/login?returnTo=${encodeURIComponent(`/${view}`)}`}>
          Sign in with your organisation
        </LinkButton>
      )}
      <TokenForm isOnlyWay={!hasIdentityProvider} />
      {canMailLinks && <MailForm />}
      <p class="auth-screen-help muted small">
        If you use the command line, <code>leasehold open</code> prints a link that signs you in.
        {!hasIdentityProvider &&
          ' If you are new here, or have lost your token, ask a lead or an administrator for a link.'}
      </p>
    </AuthScreen>
  );
}
