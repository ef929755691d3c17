import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import type { Maintenance } from '../provider.ts';
import { formatInstant } from '../time/instants.ts';
import * as field from './fields.ts';
import { displayName } from './names.ts';

export const maintenanceRequest = z
  .strictObject({
    name: displayName.optional().describe('What it is for. Everyone can read it.'),
    where: field.selector.describe('The providers to close: those that match now.'),
    start: field.instant,
    end: field.instant.optional().describe('Give this or `duration`.'),
    duration: field.duration(1, BOUNDS.horizonSeconds, 'horizon').optional(),
    timeZone: field.timeZone.optional(),
    dryRun: z.boolean().optional().describe('Tell what would move or be degraded, and change nothing.'),
  })
  .transform((body, context) => ({
    name: body.name,
    where: body.where,
    start: field.momentAt(context, 'start', body.start, body.timeZone),
    end: field.optionalMomentAt(context, 'end', body.end, body.timeZone),
    durationSeconds: body.duration,
    dryRun: body.dryRun,
  }));

const windowFields = {
  name: z.string().nullable(),
  where: z.string(),
  providers: z.array(z.string()).readonly().describe('Those that matched `where` when it was made.'),
  start: field.instantReply,
  end: field.instantReply,
  version: z.int(),
};

export const maintenanceSchema = z.object({ id: z.string(), ...windowFields }).meta({ id: 'Maintenance' });

export const plannedMaintenanceSchema = z
  .object({
    id: z.string().nullable().describe('Null after a dry run.'),
    ...windowFields,
    moved: z.array(z.string()).readonly().describe('The ids of the leases that moved to other providers.'),
    degraded: z.array(z.string()).readonly().describe('The ids of those that could not.'),
  })
  .meta({ id: 'PlannedMaintenance' });

export type MaintenanceRequest = z.input<typeof maintenanceRequest>;
export type MaintenanceReply = z.infer<typeof maintenanceSchema>;
export type PlannedMaintenanceReply = z.infer<typeof plannedMaintenanceSchema>;

export function maintenanceReply(maintenance: Maintenance): MaintenanceReply {
  const { id, name, where, providers, start, end, version } = maintenance;
  return { id, name, where, providers, start: formatInstant(start), end: formatInstant(end), version };
}
