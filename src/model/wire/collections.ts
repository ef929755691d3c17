import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * The schema of a JSON object whose keys the caller chooses. Unlike `z.record`, it keeps a key called
 * `__proto__`, and it refuses an oversized map before reading it.
 *
 * `slack` multiplies the bound. A patch passes 2, because it may remove every key and add as many.
 */
export function mapOf<Out, In>(
  key: z.ZodString,
  value: z.ZodType<Out, In>,
  bound: keyof typeof BOUNDS,
  slack = 1,
): z.ZodType<Record<string, Out>, Readonly<Record<string, In>>> {
  const { $schema: _, ...additionalProperties } = z.toJSONSchema(value, { io: 'input' });
  return z
    .custom<Readonly<Record<string, In>>>(isObject, 'expected an object of keys and values')
    .meta({ type: 'object', additionalProperties })
    .transform((map, context) => {
      const refuse = (message: string, path: PropertyKey[]): never => {
        context.issues.push({ code: 'custom', message, path, input: map });
        return z.NEVER;
      };
      const entries = Object.entries(map);
      if (entries.length > BOUNDS[bound] * slack) {
        return refuse(`it may have at most ${BOUNDS[bound]} keys (${bound}); remove some`, []);
      }
      return Object.fromEntries(
        entries.map(([name, given]) => {
          const read = value.safeParse(given);
          const issue = key.safeParse(name).error?.issues[0] ?? read.error?.issues[0];
          return [name, issue ? refuse(issue.message, [name, ...issue.path]) : (read.data as Out)];
        }),
      );
    });
}

/** This message is set here because `mapOf` parses a list inside a map without the API's own wording. */
function notAList({ input }: { readonly input?: unknown }): string | undefined {
  return input === undefined ? undefined : 'expected a list';
}

/** The schema of a list. A list that is too long is refused before any of its items is read. */
export function listOf<Out, In>(
  item: z.ZodType<Out, In>,
  bound: keyof typeof BOUNDS,
): z.ZodType<Out[], readonly In[]> {
  const most = BOUNDS[bound];
  return z.preprocess(
    (list: readonly In[], context) => {
      if (Array.isArray(list) && list.length > most) {
        const message = `it may have at most ${most} entries (${bound}); split the request`;
        context.issues.push({ code: 'custom', message, input: list });
      }
      return list;
    },
    z.array(item, { error: notAList }).max(most),
  );
}
