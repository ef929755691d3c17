// What a view declares, and the heading and tabs with which it lays out its page.
import type { ComponentChildren, ComponentType, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Session } from '../state/session.ts';
import type { IconName } from './icon.tsx';

export interface ViewProps {
  /** The segments of the path after the view's name: `['ID']` for `#/leases/ID`. */
  readonly rest: readonly string[];
}

/** A top-level screen, with an entry in the navigation. */
export interface View {
  /** The first segment of the view's path: `leases` for `#/leases` and everything below it. */
  readonly name: string;
  readonly title: string;
  readonly icon: IconName;
  readonly component: ComponentType<ViewProps>;
  /** Tells whether a user may see the view. By default everyone may. */
  readonly isFor?: (session: Session) => boolean;
  /** Lists the view in the user menu instead of the navigation. */
  readonly isInMenu?: boolean;
}

interface PageProps {
  /** The page's heading, which is also the browser tab's title. */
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

/** Lays out a view: a heading with buttons, and the content below. */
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

export interface Tab {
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
