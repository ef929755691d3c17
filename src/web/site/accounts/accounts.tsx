// The Accounts tab, which has the statement, the rates, the unmet demand and the audit.
import type { VNode } from 'preact';
import { Tabs, type ViewProps } from '../../components/page.tsx';
import { href } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { Audit } from './audit.tsx';
import { UnmetDemand } from './demand.tsx';
import { RateList } from './rates.tsx';
import { Statement } from './statement.tsx';

const STATEMENT = { name: 'statement', label: 'Statement', component: Statement };

const FOR_LEADS = [
  STATEMENT,
  { name: 'rates', label: 'Rates', component: RateList },
  { name: 'demand', label: 'Unmet demand', component: UnmetDemand },
];

const FOR_ADMINISTRATORS = [...FOR_LEADS, { name: 'audit', label: 'Audit', component: Audit }];

export function Accounts({ rest: [asked] }: ViewProps): VNode {
  const parts = useSession().me.admin ? FOR_ADMINISTRATORS : FOR_LEADS;
  const part = parts.find(({ name }) => name === asked) ?? STATEMENT;
  const tabs = parts.map(({ name, label }) => ({
    label,
    href: href(['site', 'accounts', name]),
    isCurrent: name === part.name,
  }));
  return (
    <>
      <Tabs label="Accounts" tabs={tabs} />
      <part.component />
    </>
  );
}
