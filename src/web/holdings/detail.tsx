import './holdings.css';
import type { ComponentChildren, VNode } from 'preact';
import { isNotFound } from '../format/errors.ts';
import { LinkButton } from '../parts/button.tsx';
import { Icon } from '../parts/icon.tsx';
import { Page } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import type { Load } from '../state/load.ts';
import { href } from '../state/router.ts';
import type { Noun } from './holding.ts';

type List = 'leases' | 'jobs';

interface DetailProps<T> {
  readonly noun: Noun;
  readonly list: List;
  readonly load: Load<T>;
  readonly children: (data: T) => VNode;
}

/** The page of one lease, series or job, or what stands in for it until it has loaded. */
export function Detail<T>({ noun, list, load, children }: DetailProps<T>): VNode {
  const isMissing = isNotFound(load.error);
  const missing = (
    <Empty
      icon="search"
      title={`There is no such ${noun.toLowerCase()}`}
      action={<LinkButton href={href([list])}>See your {list}</LinkButton>}
    >
      The address may be cut short, or it may belong to a project that you are not in.
    </Empty>
  );
  return (
    <div class="holding">
      <a class="holding-back" href={href([list])}>
        <Icon name="left" size={16} />
        All {list}
      </a>
      {load.data === undefined || isMissing ? (
        <Page title={noun}>{isMissing ? missing : <Loaded load={load}>{children}</Loaded>}</Page>
      ) : (
        <Loaded load={load}>{children}</Loaded>
      )}
    </div>
  );
}

/** The story at the left, and the particulars at the right. */
export function Sides({ side, children }: { side: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class="holding-sides">
      <div class="stack">{children}</div>
      <div class="stack">{side}</div>
    </div>
  );
}
