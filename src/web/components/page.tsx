import type { ComponentChildren, ComponentType, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Session } from '../state/session.ts';
import type { IconName } from './icon.tsx';

export interface ViewProps {
  /** What follows the view's name in the path: `['ID']` for `#/leases/ID`. */
  readonly rest: readonly string[];
}

export interface View {
  /** The first part of its path: `leases` for `#/leases` and all below it. */
  readonly name: string;
  readonly title: string;
  readonly icon: IconName;
  readonly component: ComponentType<ViewProps>;
  /** Default everyone. */
  readonly isFor?: (session: Session) => boolean;
  /** Listed in the person's menu, and not in the navigation. */
  readonly isInMenu?: boolean;
}

interface PageProps {
  /** Its heading, and the tab's title. */
  readonly title: string;
  /** A line under the heading. */
  readonly lead?: ComponentChildren;
  /** Buttons beside the heading. */
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Leasehold`;
  }, [title]);
}

/** The outside of every view. */
export function Page({ title, lead, actions, children }: PageProps): VNode {
  useTitle(title);
  return (
    <div class="page">
      <div class="page-head">
        <div>
          <h1>{title}</h1>
          {lead && <div class="page-lead">{lead}</div>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface Tab {
  readonly label: string;
  readonly href: string;
  readonly isCurrent: boolean;
}

/** Links between the parts of one view. */
export function Tabs({ label, tabs }: { label: string; tabs: readonly Tab[] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a key={tab.label} href={tab.href} aria-current={tab.isCurrent ? 'page' : undefined}>
          {tab.label}
        </a>
      ))}
    </nav>
  );
}
