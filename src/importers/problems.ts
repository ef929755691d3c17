import type { z } from 'zod';
import { ParseError } from '../model/refusal.ts';
import { clipped, quote } from '../model/values/quoting.ts';

const MOST_KEPT = 20;
const MOST_KEPT_PER_COLUMN = 5;
/**
 * Counting stops here, because each problem costs an exception and a file of the wrong kind can have
 * millions.
 */
const MOST_COUNTED = 10_000;

/** A setting that may resolve a problem. The CLI words it as a flag; a page can offer it as a button. */
export interface Suggestion {
  readonly option: 'map' | 'decimal' | 'date-order' | 'person';
  readonly value: string;
}

export interface Problem {
  /** Where the problem is in the file, such as `row 7` or `item 3`. */
  readonly place?: string;
  readonly column?: string;
  readonly message: string;
  readonly suggestion?: Suggestion | undefined;
}

export function describeProblem({ place, column, message }: Problem): string {
  const where = [place, column === undefined ? undefined : `column ${quote(column)}`].filter(Boolean);
  return where.length > 0 ? `${where.join(', ')}: ${message}` : message;
}

/** The error for a file that cannot be read. It lists the first problems, and counts them all. */
export class ImportError extends Error {
  readonly problems: readonly Problem[];
  readonly count: number;

  constructor(problems: readonly Problem[], count = problems.length) {
    super(problems.map(describeProblem).join('\n'));
    this.problems = problems;
    this.count = count;
  }
}

/** The error for a cell that could be read with the suggested setting. */
export class UnclearCell extends ParseError {
  readonly suggestion: Suggestion;

  constructor(message: string, suggestion: Suggestion) {
    super(message);
    this.suggestion = suggestion;
  }
}

export function refuse(message: string, place?: string): never {
  throw new ImportError([place === undefined ? { message } : { place, message }]);
}

/** Gathers problems so that one run tells of several, and one bad column does not hide the others. */
export class Problems {
  private readonly kept: Problem[] = [];
  private count = 0;

  get isEmpty(): boolean {
    return this.count === 0;
  }

  add(problem: Problem): void {
    if (++this.count === MOST_COUNTED) {
      const message = 'there are too many problems to read on; mend these first';
      throw new ImportError([...this.kept, { place: problem.place ?? '', message }], this.count);
    }
    if (this.kept.length === MOST_KEPT) return;
    const alike = this.kept.filter(({ column }) => column === problem.column);
    if (alike.length < MOST_KEPT_PER_COLUMN) this.kept.push(problem);
  }

  /** Runs a parser. If it throws a ParseError, records the problem and returns undefined. */
  attempt<T>(where: Pick<Problem, 'place' | 'column'>, parse: () => T): T | undefined {
    try {
      return parse();
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      const suggestion = error instanceof UnclearCell ? error.suggestion : undefined;
      this.add({ ...where, message: error.message, suggestion });
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.count > 0) throw new ImportError(this.kept, this.count);
  }
}

/**
 * Replaces zod's message where it would mention `undefined` or `Infinity`, since neither is written in the
 * file.
 */
function plainMessage({ input }: { readonly input?: unknown }): string | undefined {
  if (input === undefined) return 'it is missing';
  return input === Infinity || input === -Infinity ? 'the number is too large' : undefined;
}

/** Parses part of a file with a schema, or throws a `ParseError` about its first fault. */
export function parseWithSchema<T>(schema: z.ZodType<T>, value: unknown, remedy: string): T {
  const { data, error } = schema.safeParse(value, { error: plainMessage });
  if (!error) return data;
  const { path = [], message = '' } = error.issues[0] ?? {};
  const field = path.some((step) => typeof step === 'string') ? `${path.map(clipped).join('.')}: ` : '';
  throw new ParseError(`${field}${message.length > 200 ? clipped(message) : message}; ${remedy}`);
}
