import { z } from 'zod';
import { limitSchema } from './limits.ts';
import { accountName } from './names.ts';

export const standingQuery = z.strictObject({
  user: accountName.optional().describe('Whose share of a `perUser` limit to give. Default yours.'),
});

const capSchema = z.object({
  class: z.string(),
  allowed: z.number(),
  held: z.number().describe('At this instant.'),
  left: z.number(),
});

const budgetSchema = z.object({
  class: z.string(),
  allowed: z.number(),
  spent: z.number().describe('In the window that ends now.'),
  booked: z.number().describe('In the window that starts now.'),
  left: z.number().describe('In the fullest window that now lies in.'),
});

const limitStandingSchema = z.object({
  limit: limitSchema,
  concurrent: z.array(capSchema),
  budget: z.array(budgetSchema).describe('In resource-hours.'),
});

export const standingSchema = z
  .object({
    project: z.string(),
    user: z
      .string()
      .nullable()
      .describe("Whom `perUser` limits are counted for. Null for the project's programs."),
    items: z.array(limitStandingSchema).describe("In the order of the project's limits."),
  })
  .meta({ id: 'Standing' });

export type StandingQuery = z.input<typeof standingQuery>;
export type StandingReply = z.infer<typeof standingSchema>;
export type LimitStandingReply = z.infer<typeof limitStandingSchema>;
