import { instantOrNull } from '../../model/wire/fields.ts';
import { driverSchema } from '../../model/wire/grants.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { requireAdmin } from '../../scheduler/access/rights.ts';
import { driverNames, healthOf } from '../../scheduler/queries/driver-health.ts';
import { memoryPage } from '../http/paging.ts';
import { type Route, replyWith } from '../http/route.ts';
import { readUrl } from '../http/url.ts';

export const listDriversRoute: Route = {
  id: 'listDrivers',
  at: 'GET /drivers',
  summary: 'See how the drivers are doing',
  description: 'For administrators. Every driver that a provider or a token names, by name.',
  query: pageQuery,
  reply: pageSchema(driverSchema),
  async handle(c, { callerIn }, { ledger, driversHeardAt }) {
    const query = readUrl(c.req.url, pageQuery);
    const page = await ledger.read((view) => {
      requireAdmin(callerIn(view), 'list the drivers');
      return memoryPage(view, query, {
        name: 'drivers',
        items: driverNames(view),
        keyOf: (name) => name,
        reply: (name) => ({ ...healthOf(view, name), lastHeardAt: instantOrNull(driversHeardAt?.get(name)) }),
      });
    });
    return replyWith(c, page);
  },
};
