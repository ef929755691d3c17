import type { VNode } from 'preact';
import { Icon } from '../parts/icon.tsx';
import { connection } from '../state/live.ts';
import { href, useRoute } from '../state/router.ts';
import { chooseProject, useSession } from '../state/session.ts';
import { useStore } from '../state/store.ts';
import { Logo } from './logo.tsx';
import { Menu } from './menu.tsx';
import type { View } from './view.ts';
import { ZonePicker } from './zone-picker.tsx';

const CONNECTION_WORDS = { connecting: 'Connecting', live: 'Live', reconnecting: 'Reconnecting' };

function LiveSign(): VNode {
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
  // The links carry the route's time zone.
  useRoute();
  return (
    <header class="frame-header">
      <button type="button" class="button skip" onClick={onSkip}>
        Skip to the content
      </button>
      <a class="brand" href={href([])} aria-label="Leasehold">
        <Logo />
        <span>Leasehold</span>
      </a>
      <nav class="frame-nav" aria-label="Main">
        {views
          .filter(({ isInMenu }) => !isInMenu)
          .map((view) => (
            <a key={view.name} href={href([view.name])} aria-current={view === current ? 'page' : undefined}>
              <Icon name={view.icon} />
              {view.title}
            </a>
          ))}
      </nav>
      <div class="frame-tools">
        <LiveSign />
        <ProjectPicker />
        <ZonePicker />
        <Menu views={views.filter(({ isInMenu }) => isInMenu)} />
      </div>
    </header>
  );
}
