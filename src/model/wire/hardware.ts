import { z } from 'zod';
import { parseAmount } from '../amounts.ts';
import * as field from './fields.ts';
import { listOf, mapOf } from './maps.ts';
import { className, itemName } from './names.ts';

export const itemNames = listOf(itemName, 'itemsPerClass');

/** Names of items, by class. */
export const items = mapOf(className, itemNames, 'classesPerProvider');

export const itemsPatch = mapOf(className, itemNames.nullable(), 'classesPerProvider', 2);

export const itemsReply = z.record(z.string(), z.array(z.string()).readonly());

const numaCell = z.strictObject({
  cpus: listOf(z.int32().min(0), 'cpusPerCell'),
  memory: field.amount.transform((value, context) =>
    field.attempt(context, [], () => parseAmount('memory', value)),
  ),
});

export const numaCells = listOf(numaCell, 'numaCells').meta({
  description: "A host's NUMA cells.",
  examples: [[{ cpus: [0, 1, 2, 3], memory: '64Gi' }]],
});

export const numaCellsReply = z
  .array(z.object({ cpus: z.array(z.int()).readonly(), memory: z.number() }))
  .readonly();
