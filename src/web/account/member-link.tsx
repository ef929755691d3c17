// Lets a lead make a sign-in link for a member who has lost their token.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { INVITE_PAGE } from '../../model/credentials.ts';
import { Button, Copyable } from '../components/button.tsx';
import { TextField } from '../components/field.tsx';
import { ErrorNotice } from '../components/messages.tsx';
import { Section } from '../components/section.tsx';
import { useAction } from '../state/action.ts';
import { client, SITE_URL } from '../state/client.ts';
import { createSecret } from './credentials.tsx';

export function MemberLink(): VNode {
  const [user, setUser] = useState('');
  const [link, setLink] = useState<string>();
  const action = useAction(async () => {
    const { secret } = await createSecret(client.invites, { user }, (made) => made.secret);
    setLink(`${SITE_URL}${INVITE_PAGE}#${secret}`);
  });
  const submit = (event: Event): void => {
    event.preventDefault();
    void action.run();
  };
  const change = (text: string): void => {
    setUser(text.trim());
    setLink(undefined);
  };
  return (
    <Section title="Help a member sign in">
      <form class="stack" onSubmit={submit}>
        <TextField
          label="Their user name"
          hint="For someone in your projects who has lost their token."
          required
          value={user}
          onChange={change}
        />
        <ErrorNotice error={action.error} />
        {link ? (
          <>
            <p>Send this link to {user} alone. It works once, and whoever opens it is signed in as them.</p>
            <Copyable label="the link" text={link} />
          </>
        ) : (
          <Button type="submit" isBusy={action.isBusy}>
            Make a sign-in link
          </Button>
        )}
      </form>
    </Section>
  );
}
