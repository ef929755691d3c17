import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { useId } from 'preact/hooks';

interface SectionProps {
  readonly title: string;
  /** A line under the title. */
  readonly lead?: ComponentChildren;
  /** Content beside the title, such as buttons. */
  readonly action?: ComponentChildren;
  readonly children?: ComponentChildren;
}

function TitledSection({ title, lead, action, children, look }: SectionProps & { look: string }): VNode {
  const id = useId();
  return (
    <section class={look} aria-labelledby={id}>
      <div class="section-head">
        <div>
          <h2 id={id}>{title}</h2>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {action && <div class="row">{action}</div>}
      </div>
      {children}
    </section>
  );
}

/** A titled part of a view, in a card. */
export function Section(props: SectionProps): VNode {
  return <TitledSection {...props} look="card stack section" />;
}

/** A titled part of a view without the card, for content that has its own cards and tables. */
export function Pane(props: SectionProps): VNode {
  return <TitledSection {...props} look="stack pane" />;
}

export type Fact = readonly [name: string, value: ComponentChildren];

/** A list of names and values. Facts without a value are left out. */
export function Facts({ facts }: { facts: readonly Fact[] }): VNode {
  return (
    <dl class="facts facts-list">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
