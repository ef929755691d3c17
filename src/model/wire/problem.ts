import { z } from 'zod';
import { type ErrorCode, STATUS_BY_CODE } from '../refusal.ts';

export const problemSchema = z
  .looseObject({
    status: z.int(),
    title: z.string(),
    code: z.enum(Object.keys(STATUS_BY_CODE) as ErrorCode[]),
    detail: z.string().describe('The cause and the remedy.'),
    errors: z
      .array(z.object({ path: z.string(), message: z.string() }))
      .optional()
      .describe('With `invalid-request`: each field at fault.'),
  })
  .meta({ id: 'Problem' });

export type Problem = z.infer<typeof problemSchema>;
