import type { VNode } from 'preact';
import { LinkButton } from '../parts/button.tsx';
import { Page } from '../parts/page.tsx';

export function SignIn({ hasIdentityProvider }: { hasIdentityProvider: boolean }): VNode {
  const returnTo = encodeURIComponent(`/${location.hash}`);
  return (
    <main>
      <Page title="Sign in" lead="Ask an administrator for an invite.">
        {hasIdentityProvider && (
          <LinkButton kind="primary" href={`auth/login?returnTo=${returnTo}`}>
            Sign in with your organisation
          </LinkButton>
        )}
      </Page>
    </main>
  );
}
