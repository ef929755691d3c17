import { z } from 'zod';
import * as field from './fields.ts';

export const labelsQuery = z.strictObject({ where: field.selector.optional() });

const counts = { hosts: z.int(), pools: z.int() };

const labelSchema = z.object({
  key: z.string(),
  ...counts,
  distinct: z.int().describe('How many values it has, listed or not.'),
  values: z
    .array(z.object({ value: z.string(), ...counts }))
    .readonly()
    .describe('As text, in natural order. Of more than `listedValues`, the commonest.'),
});

const classSchema = z.object({
  name: z.string(),
  ...counts,
  total: z.number(),
  largest: z.number().describe('The most that one provider has.'),
});

export const labelsSchema = z
  .object({
    ...counts,
    labels: z.array(labelSchema).readonly().describe('Of more than `listedKeys`, the commonest.'),
    classes: z.array(classSchema).describe('Of more than `listedKeys`, the commonest.'),
  })
  .meta({ id: 'Labels' });

export type LabelsQuery = z.input<typeof labelsQuery>;
export type LabelsReply = z.infer<typeof labelsSchema>;
export type LabelReply = z.infer<typeof labelSchema>;
export type ClassReply = z.infer<typeof classSchema>;
