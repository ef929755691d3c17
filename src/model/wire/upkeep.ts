import { z } from 'zod';

export const checkSchema = z.object({
  ok: z.boolean().describe('Whether nothing was found.'),
  findings: z.array(
    z.object({ promise: z.int().describe('The number of the broken promise.'), detail: z.string() }),
  ),
});

export type CheckReply = z.infer<typeof checkSchema>;
