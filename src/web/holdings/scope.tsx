// The controls that choose whose leases or jobs a list shows, and whether current or past ones.

import type { VNode } from 'preact';
import { type Option, SegmentedControl } from '../components/field.tsx';
import { Tabs } from '../components/page.tsx';
import { href, setQuery, useRoute } from '../state/router.ts';
import { type Session, useSession } from '../state/session.ts';

type HolderFilter = 'mine' | 'project' | 'all';

/** Which leases or jobs a list shows. It is kept in the URL. */
export interface Scope {
  readonly whose: HolderFilter;
  readonly isPast: boolean;
  readonly filter: { readonly user?: string; readonly project?: string };
}

function optionsFor({ me, project }: Session): Option<HolderFilter>[] {
  return [
    me.user === null ? [] : ({ value: 'mine', label: 'Mine' } as const),
    project === undefined ? [] : ({ value: 'project', label: `All of ${project}` } as const),
    me.admin ? ({ value: 'all', label: 'Every project' } as const) : [],
  ].flat();
}

function defaultHolderFilter({ me, role }: Session): HolderFilter {
  if (me.admin) return 'all';
  return me.user === null || role === 'reader' ? 'project' : 'mine';
}

export function useScope(): Scope {
  const session = useSession();
  const { query } = useRoute();
  const whose =
    optionsFor(session).find(({ value }) => value === query.get('whose'))?.value ??
    defaultHolderFilter(session);
  const filters = {
    mine: { user: session.me.user ?? undefined },
    project: { project: session.project },
    all: {},
  };
  return { whose, isPast: query.get('show') === 'past', filter: filters[whose] };
}

export function ScopeChoice({ scope }: { scope: Scope }): VNode | null {
  const options = optionsFor(useSession());
  if (options.length < 2) return null;
  return (
    <SegmentedControl
      label="Whose"
      isLabelHidden
      value={scope.whose}
      options={options}
      onChange={(whose) => setQuery({ whose })}
    />
  );
}

export function ScopeTabs({ scope: { isPast } }: { scope: Scope }): VNode {
  const { path, query } = useRoute();
  const whose = query.get('whose');
  const tabs = [
    { label: 'Current', href: href(path, { whose }), isCurrent: !isPast },
    { label: 'Past', href: href(path, { whose, show: 'past' }), isCurrent: isPast },
  ];
  return <Tabs label="Current or past" tabs={tabs} />;
}
