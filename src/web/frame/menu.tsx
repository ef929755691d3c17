import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { nameOf } from '../format/people.ts';
import { Button, LinkButton } from '../parts/button.tsx';
import { Choice, type Option } from '../parts/field.tsx';
import { Icon } from '../parts/icon.tsx';
import { ErrorNotice } from '../parts/notice.tsx';
import { useAction } from '../state/action.ts';
import { href } from '../state/router.ts';
import { signOut, useSession } from '../state/session.ts';
import { useStore } from '../state/store.ts';
import { chooseTheme, type ThemeChoice, themeChoice } from '../state/theme.ts';
import type { View } from './view.ts';

const THEMES: readonly Option<ThemeChoice>[] = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
];

/** Who is signed in, their own views, the theme and the way out. */
export function Menu({ views }: { views: readonly View[] }): VNode {
  const { me, project, role } = useSession();
  const menu = useRef<HTMLDivElement>(null);
  const leave = useAction(signOut);
  const name = nameOf(me);
  const standing = role ? `A ${role} of ${project}` : 'In no project';
  return (
    <>
      <Button kind="quiet" isSmall icon="account" aria-label={`Menu of ${name}`} popovertarget="menu">
        <span class="frame-label frame-name">{name}</span>
      </Button>
      <div ref={menu} id="menu" class="menu" popover="auto">
        <div class="menu-head">
          <strong>{name}</strong>
          <p class="muted small">{me.admin ? 'An administrator' : standing}</p>
        </div>
        <Choice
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
    </>
  );
}
