import type { z } from 'zod';
import { ParseError } from '../model/refusal.ts';
import { clipped } from '../model/values/quoting.ts';

/** Where zod would say that it received `undefined` or `Infinity`, neither of which the file holds. */
function plainly({ input }: { readonly input?: unknown }): string | undefined {
  if (input === undefined) return 'it is missing';
  return input === Infinity || input === -Infinity ? 'the number is too large' : undefined;
}

/** Part of a file as a schema reads it, or else a `ParseError` about its first fault. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, remedy: string): T {
  const { data, error } = schema.safeParse(value, { error: plainly });
  if (!error) return data;
  const { path = [], message = '' } = error.issues[0] ?? {};
  const field = path.some((step) => typeof step === 'string') ? `${path.map(clipped).join('.')}: ` : '';
  throw new ParseError(`${field}${message.length > 200 ? clipped(message) : message}; ${remedy}`);
}
