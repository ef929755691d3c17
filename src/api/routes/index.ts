import type { RouteGroup } from '../http/route.ts';
import { calendarRoutes } from './calendar.ts';
import { grantRoutes } from './drivers.ts';
import { eventRoutes } from './events.ts';
import { feedRoutes } from './feeds.ts';
import { adviceRoutes } from './forecasts.ts';
import { inviteRoutes } from './invites.ts';
import { jobRoutes } from './jobs.ts';
import { leaseRoutes } from './leases.ts';
import { maintenanceRoutes } from './maintenance.ts';
import { projectRoutes } from './projects.ts';
import { providerRoutes } from './providers.ts';
import { seriesRoutes } from './series.ts';
import { siteRoutes, upkeepRoutes } from './site.ts';
import { subscriptionRoutes } from './subscriptions.ts';
import { tokenRoutes } from './tokens.ts';
import { usageRoutes } from './usage.ts';
import { userRoutes } from './users.ts';

/** In the order of the reference. */
export const ROUTE_GROUPS: readonly RouteGroup[] = [
  leaseRoutes,
  seriesRoutes,
  adviceRoutes,
  calendarRoutes,
  jobRoutes,
  providerRoutes,
  maintenanceRoutes,
  grantRoutes,
  eventRoutes,
  subscriptionRoutes,
  feedRoutes,
  projectRoutes,
  usageRoutes,
  userRoutes,
  tokenRoutes,
  inviteRoutes,
  siteRoutes,
  upkeepRoutes,
];
