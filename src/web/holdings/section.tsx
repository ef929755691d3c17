import './holdings.css';
import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';

interface SectionProps {
  readonly title: string;
  /** A line under the title. */
  readonly lead?: ComponentChildren;
  readonly action?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Section({ title, lead, action, children }: SectionProps): VNode {
  const id = useId();
  return (
    <section class="card stack holding-section" aria-labelledby={id}>
      <div class="holding-section-head">
        <div>
          <h2 id={id}>{title}</h2>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

export function labelsText(labels: Readonly<Record<string, unknown>>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ');
}
