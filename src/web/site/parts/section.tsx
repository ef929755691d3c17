import type { ComponentChildren, VNode } from 'preact';

interface SectionProps {
  readonly title: string;
  /** A line under the title. */
  readonly lead?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Section({ title, lead, actions, children }: SectionProps): VNode {
  return (
    <section class="stack">
      <div class="site-head">
        <div>
          <h2>{title}</h2>
          {lead && <p>{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}
