import type { z } from 'zod';
import { Refusal } from '../../model/refusal.ts';

const MOST_ERRORS = 20;
const ERRORS_IN_DETAIL = 3;
const LONGEST_ECHO = 400;

interface FieldError {
  readonly path: string;
  readonly message: string;
}

const NOUNS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** Words for the faults that the schemas do not word themselves. */
function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `expected one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_big') return `it may be at most ${issue.maximum}`;
  if (issue.code === 'too_small') return `it must be at least ${issue.minimum}`;
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    return known.length > 0
      ? `it is unknown; use ${known.join(', ')}`
      : 'it is unknown; this call takes none';
  }
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'it is required' : `expected ${NOUNS[issue.expected] ?? issue.expected}`;
}

/** Keeps both ends: a message quotes what it was given first, and gives the remedy last. */
function shortened(text: string): string {
  if (text.length <= LONGEST_ECHO) return text.toWellFormed();
  return `${text.slice(0, LONGEST_ECHO / 2)}…${text.slice(-LONGEST_ECHO / 2)}`.toWellFormed();
}

function errorsOf(issue: z.core.$ZodIssue, whole: string): FieldError[] {
  const paths =
    issue.code === 'unrecognized_keys'
      ? issue.keys.slice(0, MOST_ERRORS).map((key) => [...issue.path, key])
      : [issue.path];
  return paths.map((path) => ({
    path: shortened(path.join('.') || whole),
    message: shortened(issue.message),
  }));
}

/** Reads a request's `body` or `query`, or refuses it with every field that is at fault. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, whole: 'body' | 'query'): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Passing the wording slows zod down, so only a request that failed is read with it.
  const { issues } = schema.safeParse(value, { error: wordIssue }).error ?? result.error;
  const errors = issues
    .slice(0, MOST_ERRORS)
    .flatMap((issue) => errorsOf(issue, whole))
    .slice(0, MOST_ERRORS);
  const lines = errors.slice(0, ERRORS_IN_DETAIL).map(({ path, message }) => `${path}: ${message}`);
  if (errors.length > ERRORS_IN_DETAIL) lines.push('There are more in "errors"');
  throw new Refusal('invalid-request', lines.join('. '), { errors });
}
