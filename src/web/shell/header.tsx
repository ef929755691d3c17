// The header: the navigation, the connection indicator, the project and zone pickers, and the user menu.

import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button, LinkButton } from '../components/button.tsx';
import { ConfirmDialog, Dialog } from '../components/dialog.tsx';
import { type Option, SegmentedControl, SelectField } from '../components/field.tsx';
import { Icon, Logo } from '../components/icon.tsx';
import { Badge } from '../components/indicators.tsx';
import { ErrorNotice } from '../components/messages.tsx';
import type { View } from '../components/page.tsx';
import { displayName } from '../format/text.ts';
import { useUnreadCount } from '../notices/unread.ts';
import { useAction } from '../state/action.ts';
import { sessionApi } from '../state/client.ts';
import { connection } from '../state/event-stream.ts';
import {
  chooseTheme,
  chooseZone,
  cityOf,
  type ThemeChoice,
  themeChoice,
  useZone,
  zoneOptions,
} from '../state/preferences.ts';
import { href, useRoute } from '../state/router.ts';
import { chooseProject, signOut, useSession } from '../state/session.ts';
import { useStore } from '../state/store.ts';

function ZoneDialog({ onClose }: { onClose: () => void }): VNode {
  const zone = useZone();
  const [name, setName] = useState(zone.name);
  const submit = (): void => {
    chooseZone(name);
    onClose();
  };
  return (
    <Dialog
      title="Time zone"
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" kind="primary">
          Use this zone
        </Button>
      }
    >
      <SelectField
        label="Show and enter times in"
        hint="Links that you copy from this page keep the zone."
        value={name}
        options={zoneOptions(zone.name)}
        onChange={setName}
      />
    </Dialog>
  );
}

function ZonePicker(): VNode {
  const place = cityOf(useZone().name);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        kind="quiet"
        isSmall
        icon="globe"
        aria-label={`Time zone: ${place}`}
        onClick={() => setOpen(true)}
      >
        <span class="shell-label">{place}</span>
      </Button>
      {isOpen && <ZoneDialog onClose={() => setOpen(false)} />}
    </>
  );
}

const THEMES: readonly Option<ThemeChoice>[] = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
];

/** The menu with the user's name, their personal views, the theme and "Sign out". */
function UserMenu({ views }: { views: readonly View[] }): VNode {
  const { me, project, role } = useSession();
  const menu = useRef<HTMLDivElement>(null);
  const [isConfirming, setConfirming] = useState(false);
  const leave = useAction(async () => {
    if (!(await sessionApi.get()).needsTokenToReturn) return signOut();
    menu.current?.hidePopover();
    setConfirming(true);
  });
  const unread = useUnreadCount();
  const badge = unread && <Badge tone="info">{unread}</Badge>;
  const name = displayName(me);
  const roles = role ? `A ${role} of ${project}` : 'In no project';
  return (
    <>
      <Button
        kind="quiet"
        isSmall
        icon="account"
        aria-label={`Menu of ${name}${unread ? `, ${unread} new` : ''}`}
        popovertarget="menu"
      >
        <span class="shell-label shell-name">{name}</span> {badge}
      </Button>
      <div ref={menu} id="menu" class="menu" popover="auto">
        <div class="menu-head">
          <strong>{name}</strong>
          <p class="muted small">{me.admin ? 'An administrator' : roles}</p>
        </div>
        <SegmentedControl
          label="Theme"
          isLabelHidden
          value={useStore(themeChoice)}
          options={THEMES}
          onChange={chooseTheme}
        />
        {views.map((view) => (
          <a
            key={view.name}
            class="button button-quiet"
            href={href([view.name])}
            onClick={() => menu.current?.hidePopover()}
          >
            <Icon name={view.icon} />
            {view.title}
            {view.name === 'notices' && badge}
          </a>
        ))}
        <LinkButton kind="quiet" icon="job" href="docs">
          API reference
        </LinkButton>
        <Button kind="quiet" icon="signOut" isBusy={leave.isBusy} onClick={() => leave.run()}>
          Sign out
        </Button>
        <ErrorNotice error={leave.error} />
      </div>
      {isConfirming && (
        <ConfirmDialog
          title="Sign out?"
          verb="Sign out"
          onConfirm={signOut}
          onClose={() => setConfirming(false)}
        >
          <p>
            You will need a token to sign in again. If you have kept none, make one first, under Account.
            Otherwise you will have to ask a lead or an administrator for a new link.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}

const CONNECTION_WORDS = { connecting: 'Connecting', live: 'Live', reconnecting: 'Reconnecting' };

function ConnectionIndicator(): VNode {
  const state = useStore(connection);
  return (
    <span class="live-sign" data-state={state} role="status">
      <span>{CONNECTION_WORDS[state]}</span>
    </span>
  );
}

function ProjectPicker(): VNode | null {
  const { project, projects } = useSession();
  if (projects.length < 2) return null;
  return (
    <select
      class="input project-picker"
      aria-label="Current project"
      title="Current project"
      value={project}
      onChange={(event) => chooseProject(event.currentTarget.value)}
    >
      {projects.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

interface HeaderProps {
  readonly views: readonly View[];
  readonly current: View | undefined;
  readonly onSkip: () => void;
}

export function Header({ views, current, onSkip }: HeaderProps): VNode {
  // The links include the route's time zone, so the header must render again when the route changes.
  useRoute();
  return (
    <header class="shell-header">
      <button type="button" class="button skip" onClick={onSkip}>
        Skip to the content
      </button>
      <a class="brand" href={href([])} aria-label="Leasehold">
        <Logo />
        <span>Leasehold</span>
      </a>
      <nav class="shell-nav" aria-label="Main">
        {views
          .filter(({ isInMenu }) => !isInMenu)
          .map((view) => (
            <a key={view.name} href={href([view.name])} aria-current={view === current ? 'page' : undefined}>
              <Icon name={view.icon} />
              {view.title}
            </a>
          ))}
      </nav>
      <div class="shell-tools">
        <ConnectionIndicator />
        <ProjectPicker />
        <ZonePicker />
        <UserMenu views={views.filter(({ isInMenu }) => isInMenu)} />
      </div>
    </header>
  );
}
