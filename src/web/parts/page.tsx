import './page.css';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';

interface PageProps {
  /** Its heading, and the tab's title. */
  readonly title: string;
  /** A line under the heading. */
  readonly lead?: ComponentChildren;
  /** Buttons beside the heading. */
  readonly actions?: ComponentChildren;
  /** As wide as the window. */
  readonly isWide?: boolean;
  readonly children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Leasehold`;
  }, [title]);
}

/** The outside of every view. */
export function Page({ title, lead, actions, isWide, children }: PageProps): VNode {
  useTitle(title);
  return (
    <div class={isWide ? 'page page-wide' : 'page'}>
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
