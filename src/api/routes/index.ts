import type { RouteGroup } from '../http/route.ts';
import { accountRoutes } from './accounts.ts';
import { calendarRoutes } from './calendar.ts';
import { driverRoutes } from './drivers.ts';
import { eventRoutes } from './events.ts';
import { feedRoutes } from './feeds.ts';
import { forecastRoutes } from './forecasts.ts';
import { inviteRoutes } from './invites.ts';
import { jobRoutes } from './jobs.ts';
import { leaseRoutes } from './leases.ts';
import { maintenanceRoutes } from './maintenance.ts';
import { noticeRoutes } from './notices.ts';
import { previewRoutes } from './preview.ts';
import { projectRoutes } from './projects.ts';
import { providerRoutes } from './providers.ts';
import { seriesRoutes } from './series.ts';
import { adminRoutes, siteRoutes } from './site.ts';
import { subscriptionRoutes } from './subscriptions.ts';
import { tokenRoutes } from './tokens.ts';
import { uploadRoutes } from './uploads.ts';
import { usageRoutes } from './usage.ts';
import { userRoutes } from './users.ts';
import { waitlistRoutes } from './waitlist.ts';

/**
 * Every route of the native API, in the order of the reference. The app serves this list, and the OpenAPI
 * document describes it.
 */
export const ROUTE_GROUPS: readonly RouteGroup[] = [
  leaseRoutes,
  seriesRoutes,
  waitlistRoutes,
  forecastRoutes,
  calendarRoutes,
  jobRoutes,
  uploadRoutes,
  providerRoutes,
  maintenanceRoutes,
  previewRoutes,
  driverRoutes,
  eventRoutes,
  subscriptionRoutes,
  noticeRoutes,
  feedRoutes,
  projectRoutes,
  usageRoutes,
  accountRoutes,
  userRoutes,
  tokenRoutes,
  inviteRoutes,
  siteRoutes,
  adminRoutes,
];
