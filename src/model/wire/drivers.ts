import { z } from 'zod';
import { PROVIDER_STATUSES } from '../provider.ts';
import * as field from './fields.ts';

export const driverSchema = z
  .object({
    name: z.string(),
    providers: z.record(z.enum(PROVIDER_STATUSES), z.int()).describe('How many have each status.'),
    grants: z.object({
      listed: z.int().describe('All that it has yet to report absent.'),
      waiting: z.int().describe('It owes a report on these, and still has time.'),
      overdue: z.int().describe('It owes a report on these, and their providers are unreachable.'),
      failed: z.int(),
    }),
    lastHeardAt: field.instantReply
      .nullable()
      .describe('When it last called the server process that answers. Null if it has not.'),
  })
  .meta({ id: 'Driver' });

export type DriverReply = z.infer<typeof driverSchema>;
