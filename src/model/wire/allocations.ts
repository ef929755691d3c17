import { z } from 'zod';
import type { Allocation } from '../allocation.ts';
import { plainResources } from '../values/amounts.ts';
import * as field from './fields.ts';

export const allocationSchema = z
  .object({
    provider: z.string(),
    resources: field.amountsReply,
    items: field.itemsReply.optional().describe('The items that it has, by class.'),
    numa: field.numaPinsReply.optional().describe('The CPUs and the memory that it has of each NUMA cell.'),
    role: z.literal('standby').optional().describe('It takes over if the other of its pair fails.'),
    user: z.string().optional().describe('Who gets this copy, with `assignTo`.'),
    broken: z
      .literal(true)
      .optional()
      .describe('Its provider failed, shrank or is under maintenance, and nothing could replace it.'),
  })
  .meta({ id: 'Allocation' });

export type AllocationReply = z.infer<typeof allocationSchema>;

/** Returns allocations as replies show them. `assignees` has one user for each copy. */
export function allocationReplies(
  allocations: readonly Allocation[],
  assignees?: readonly string[],
): AllocationReply[] {
  return allocations.map(({ provider, resources, items, numa, role, copy, broken }) => ({
    provider,
    resources: plainResources(resources),
    items,
    numa,
    role,
    user: assignees?.[copy],
    broken,
  }));
}
