import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';

const DEFAULT_PAGE_SIZE = 100;

function numberInQuery(schema: z.ZodNumber): z.ZodType<number, number | string> {
  return z.preprocess(
    (value: number | string) => (/^\d+$/.test(String(value)) ? Number(value) : value),
    schema,
  );
}

/** A whole number in a query string, such as a position in the change log. */
export const wholeNumber = numberInQuery(z.int('expected a whole number, 0 or more').min(0));

const PAGE_SIZE_RULE = `it must be a whole number from 1 to ${BOUNDS.pageSize} (pageSize); follow "next" for more`;

/**
 * The schema of one or more of `values` in a query string, separated by commas. `lease.*` stands for all that
 * begin with `lease.`.
 */
export function choices<T extends string>(
  values: readonly T[],
): z.ZodType<T[], T | `${string}.*` | readonly (T | `${string}.*`)[]> {
  const expand = (word: string): readonly string[] => {
    const found = word.endsWith('.*') ? values.filter((value) => value.startsWith(word.slice(0, -1))) : [];
    return found.length > 0 ? found : [word];
  };
  return z.preprocess(
    (given: T | `${string}.*` | readonly (T | `${string}.*`)[]) => [
      ...new Set(
        String(given)
          .split(',')
          .flatMap((word) => expand(word.trim())),
      ),
    ],
    z.array(z.enum(values)),
  );
}

export const pageFields = {
  limit: numberInQuery(z.int(PAGE_SIZE_RULE).min(1).max(BOUNDS.pageSize))
    .default(DEFAULT_PAGE_SIZE)
    .describe(`The most items in a page. Default ${DEFAULT_PAGE_SIZE}.`),
  cursor: z.string().optional().describe('The `next` of the page before.'),
};

export const pageQuery = z.strictObject(pageFields);

export type PageQuery = z.input<typeof pageQuery>;

export interface PageReply<T> {
  items: T[];
  /** The cursor of the next page, or null at the end. */
  next: string | null;
  /** The event to watch from, to see every change after this list. */
  seq: number;
}

export function pageSchema<T>(item: z.ZodType<T>): z.ZodType<PageReply<T>> {
  return z.object({
    items: z.array(item),
    next: z.string().nullable().describe('The cursor of the next page, or null at the end.'),
    seq: z.int().describe('The event to watch from.'),
  });
}
