import { formatInstant } from '../../model/time/instants.ts';
import {
  maintenanceReply,
  maintenanceRequest,
  maintenanceSchema,
  plannedMaintenanceSchema,
} from '../../model/wire/maintenance.ts';
import { pageQuery, pageSchema } from '../../model/wire/paging.ts';
import { notFound } from '../../scheduler/access/rights.ts';
import {
  affectedAfterRepairs,
  createMaintenance,
  deleteMaintenance,
} from '../../scheduler/commands/providers/maintenance.ts';
import { memoryPage } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { write } from '../http/write.ts';

export const maintenanceRoutes: RouteGroup = {
  name: 'Maintenance',
  description:
    'A window in which some providers take no lease and no job. Administrators plan them. Everyone can read them, since they name no holder.',
  routes: [
    write({
      id: 'createMaintenance',
      at: 'POST /maintenance',
      summary: 'Plan maintenance',
      description:
        'Leases that have not started move if they can, and the others are degraded. A dry run answers 200 with a null `id`.',
      body: maintenanceRequest,
      example: { name: 'firmware', where: 'model=H100', start: 'now', duration: '2h', dryRun: true },
      reply: plannedMaintenanceSchema,
      statuses: [201, 200],
      statusOf: ({ id }) => (id === null ? 200 : 201),
      decide: ({ draft, caller, body }) => ({
        ...createMaintenance(draft, caller, body),
        isDry: body.dryRun,
      }),
      present: ({ maintenance, moved, degraded, isDry }) => ({
        ...maintenanceReply(maintenance),
        id: isDry ? null : maintenance.id,
        moved,
        degraded,
      }),
      async complete(reply, { ledger }) {
        const { id } = reply;
        if (id === null || reply.degraded.length === 0) return reply;
        await ledger.tick();
        return { ...reply, ...(await ledger.read((view) => affectedAfterRepairs(view, id, reply))) };
      },
    }),
    read({
      id: 'listMaintenance',
      at: 'GET /maintenance',
      summary: 'List maintenance windows',
      description: 'Those that have not ended, earliest first.',
      query: pageQuery,
      reply: pageSchema(maintenanceSchema),
      look: ({ view, query }) =>
        memoryPage(view, query, {
          name: 'maintenance',
          items: view.state.records.maintenance.values(),
          keyOf: ({ start, id }) => `${formatInstant(start)} ${id}`,
          reply: maintenanceReply,
        }),
    }),
    read({
      id: 'getMaintenance',
      at: 'GET /maintenance/{id}',
      summary: 'Read a maintenance window',
      reply: maintenanceSchema,
      look({ view, key }) {
        const maintenance = view.state.records.maintenance.get(key);
        if (!maintenance) throw notFound('maintenance window', key);
        return maintenanceReply(maintenance);
      },
    }),
    write({
      id: 'deleteMaintenance',
      at: 'DELETE /maintenance/{id}',
      summary: 'Call maintenance off, or end it now',
      description: 'Leases that it degraded are whole again. Those that it moved stay where they are.',
      target: 'maintenance',
      reply: maintenanceSchema,
      decide: ({ draft, caller, key }) => deleteMaintenance(draft, caller, key),
      present: maintenanceReply,
    }),
  ],
};
