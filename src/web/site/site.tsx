// The Site view, for administrators and leads. Its code is downloaded on demand (see views.tsx).

import type { ComponentType, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Page, Tabs, type ViewProps } from '../components/page.tsx';
import { EmptyState } from '../components/placeholders.tsx';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { Accounts } from './accounts/accounts.tsx';
import { Drivers } from './driver-health/drivers.tsx';
import { ImportBookings } from './import/bookings.tsx';
import { Import } from './import/import.tsx';
import { Inventory } from './inventory/inventory.tsx';
import { MaintenanceList } from './maintenance.tsx';
import { Invites } from './people/invites.tsx';
import { People } from './people/people.tsx';
import { Projects } from './projects/projects.tsx';
import { CapacityTab, ProjectUsage } from './usage/capacity.tsx';

interface SiteTab {
  readonly name: string;
  readonly title: string;
  readonly component: ComponentType<ViewProps>;
  /** Names the tab to highlight, for a screen that has no tab of its own. */
  readonly under?: string;
}

const INVITES: SiteTab = { name: 'invites', title: 'Invites', component: Invites };
const ACCOUNTS: SiteTab = { name: 'accounts', title: 'Accounts', component: Accounts };

const BOOKINGS: SiteTab = { name: 'bookings', title: 'Import bookings', component: ImportBookings };

const FOR_ADMINISTRATORS: readonly SiteTab[] = [
  { name: 'capacity', title: 'Capacity', component: CapacityTab },
  { name: 'inventory', title: 'Inventory', component: Inventory },
  { name: 'import', title: 'Import', component: Import, under: 'inventory' },
  { name: 'maintenance', title: 'Maintenance', component: MaintenanceList },
  { name: 'people', title: 'People', component: People },
  INVITES,
  { name: 'projects', title: 'Projects', component: Projects },
  { name: 'drivers', title: 'Drivers', component: Drivers },
  ACCOUNTS,
  BOOKINGS,
];

const FOR_LEADS: readonly SiteTab[] = [
  INVITES,
  { name: 'usage', title: 'Usage', component: ProjectUsage },
  ACCOUNTS,
  BOOKINGS,
];

export function Site({ rest: [name, ...rest] }: ViewProps): VNode {
  const parts = useSession().me.admin ? FOR_ADMINISTRATORS : FOR_LEADS;
  const part = name === undefined ? parts[0] : parts.find((each) => each.name === name);
  const tabs = parts
    .filter(({ under }) => !under)
    .map((each) => ({
      label: each.title,
      href: href(['site', each.name]),
      isCurrent: each.name === (part?.under ?? part?.name),
    }));
  // A phone shows only some of the tabs, so the current one is scrolled into view.
  useLayoutEffect(() => {
    document.querySelector('.tabs > [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [part]);
  return (
    <Page title="Site">
      <Tabs label="Site" tabs={tabs} />
      {part ? (
        <part.component rest={rest} />
      ) : (
        <EmptyState icon="search" title="This address leads nowhere">
          It may be mistyped, or meant for an administrator. Choose one of the tabs above.
        </EmptyState>
      )}
    </Page>
  );
}
