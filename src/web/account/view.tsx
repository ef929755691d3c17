// The Account view: the user's profile, SSH keys, calendar feeds and tokens.

import type { VNode } from 'preact';
import type { User } from '../../client/index.ts';
import { Page, type View } from '../components/page.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { type Fact, Facts, Section } from '../components/section.tsx';
import { capitalised, displayName, rolesText } from '../format/text.ts';
import { TwoColumns } from '../holdings/detail-page.tsx';
import { LimitsLeft } from '../holdings/limits-left.tsx';
import { NoticeSettingsButton } from '../notices/settings.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { useSession } from '../state/session.ts';
import { Feeds } from './feeds.tsx';
import { MemberLink } from './member-link.tsx';
import { SshKeys } from './ssh-keys.tsx';
import { Tokens } from './tokens.tsx';

function Profile({ user, onChange }: { user: User | null; onChange: () => void }): VNode {
  const { me } = useSession();
  const facts: Fact[] = [
    ['Name', displayName(me)],
    ['Roles', capitalised(rolesText(me)) || 'In no project'],
    ['Email', user && (user.email ?? (user.noticeEmail ? 'None' : 'None, so no notices reach you by mail'))],
    ['Notices to', user?.noticeEmail],
    ['Zone of mail', user?.timeZone],
    ['Login', user && (user.login ?? 'None, so no lease lets you in to a machine')],
  ];
  const note = user
    ? 'An administrator can change your roles, email and login.'
    : "This token is no person's, so it has no keys or email.";
  return (
    <Section title="Profile" action={user && <NoticeSettingsButton name={user.name} onChange={onChange} />}>
      <Facts facts={facts} />
      <p class="muted small">{note}</p>
    </Section>
  );
}

function Account(): VNode {
  const { me, project } = useSession();
  const load = useLoad(
    async (signal) => (me.user === null ? null : client.users.get(me.user, { signal })),
    [me.user],
  );
  const side = (user: User | null): VNode => (
    <>
      <Profile user={user} onChange={load.reload} />
      {project !== undefined && <LimitsLeft project={project} />}
    </>
  );
  return (
    <Page title="Account">
      <Loaded load={load}>
        {(user) => (
          <TwoColumns side={side(user)}>
            {user && <SshKeys user={user} onChange={load.reload} />}
            <Feeds />
            {user && <Tokens user={user.name} />}
            {!me.admin && Object.values(me.projects).includes('lead') && <MemberLink />}
          </TwoColumns>
        )}
      </Loaded>
    </Page>
  );
}

export const accountView: View = {
  name: 'account',
  title: 'Account',
  icon: 'account',
  component: Account,
  isInMenu: true,
};
