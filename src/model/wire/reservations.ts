import { z } from 'zod';
import type { PlacementOption, Reservation, ReservationSpec } from '../reservation.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import { items, itemsPatch, itemsReply } from './fields.ts';
import * as holding from './holdings.ts';
import { accountName, displayName } from './names.ts';

/** The options that have the same form in a request, a patch and a reply. */
const options = {
  minCount: holding.count.describe('Accept fewer copies, down to this. As many as fit are taken.'),
  prefer: field.selector.describe('A selector of providers to rank first. It never refuses.'),
  avoid: field.selector.describe('A selector of providers to rank last. It never refuses.'),
  ...holding.relationFields,
  group: displayName.describe(
    "`together` or `apart` then spans the project's overlapping reservations in this group.",
  ),
  numa: z.boolean().describe('Pin each copy to the fewest NUMA cells that fit.'),
  standby: z
    .boolean()
    .describe('A second allocation for each copy, on another host, to take over on failure.'),
  pinned: z.boolean().describe('Never moved to make room. Failure and maintenance still move it.'),
} satisfies { [K in Exclude<PlacementOption, 'items' | 'assignTo'>]: z.ZodType<ReservationSpec[K]> };

const assignTo = listOf(accountName, 'copies').describe(
  'Users, one for each copy, who get that copy in place of the holder.',
);

const optionFields = z.object(options).partial().shape;

const removableOptionFields = Object.fromEntries(
  Object.entries(options).map(([name, option]) => [name, option.nullish()]),
) as { [K in keyof typeof options]: z.ZodOptional<z.ZodNullable<(typeof options)[K]>> };

export const reservationRequest = z.strictObject({
  ...holding.demandFields,
  ...optionFields,
  items: items.optional().describe('Items that it must get, by class.'),
  assignTo: assignTo.optional(),
});

export const reservationPatch = z.strictObject({
  id: z.string().optional().describe('The reservation to change. Left out, one is added.'),
  count: holding.count.optional(),
  resources: field.resourcesPatch.nullish(),
  proportional: holding.demandFields.proportional.nullable(),
  where: field.selector.nullish(),
  ...removableOptionFields,
  items: itemsPatch.nullish().describe('Items that it must get, by class. Null removes a class.'),
  assignTo: assignTo.nullish(),
});

export const reservationSchema = z
  .object({
    id: z.string(),
    ...holding.demandSchema.shape,
    ...optionFields,
    items: itemsReply.optional(),
    assignTo: z.array(z.string()).readonly().optional(),
  })
  .meta({ id: 'Reservation' });

export type ReservationRequest = z.input<typeof reservationRequest>;
export type ReservationPatchRequest = z.input<typeof reservationPatch>;
export type ReservationReply = z.infer<typeof reservationSchema>;

export function reservationReply(reservation: Reservation): ReservationReply {
  const { id, allocations, replaced: _, ...asked } = reservation;
  return { id, ...asked, ...holding.demandReply(reservation, allocations, reservation.assignTo) };
}
