import { Problems, refuse } from '../../importers/problems.ts';
import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';

const COMMENT = /^[;#]/;
const NUMBER = /^-?\d{1,10}(?:\.\d+)?$/;

/** A line's field by its position, from 1, rounded to a whole number. */
export type FieldReader = (position: number, name: string) => number;

function* linesOf(text: string): Generator<{ place: string; fields: string[] }, void> {
  for (const [index, line] of text.split('\n').entries()) {
    const content = line.trim();
    if (content !== '' && !COMMENT.test(content))
      yield { place: `line ${index + 1}`, fields: content.split(/\s+/) };
  }
}

/** Whether the text is numbers between spaces, as SWF and LWF are, and no table with a header. */
export function hasNumberedFields(text: string): boolean {
  const fields = linesOf(text.slice(0, 2 ** 16)).next().value?.fields ?? [];
  return fields.length > 1 && fields.slice(0, 2).every((field) => NUMBER.test(field));
}

function wholeNumber(text: string | undefined, position: number, name: string): number {
  if (text !== undefined && NUMBER.test(text)) return Math.round(Number(text));
  const found = text === undefined ? 'is missing' : `is ${quote(text)}`;
  throw new ParseError(`field ${position}, the ${name}, ${found}; it must be a number such as 3600`);
}

/** Hands `read` each line that is no comment, and then throws an ImportError for those it could not read. */
export function readFields(text: string, read: (field: FieldReader, count: number) => void): void {
  if (linesOf(text).next().done) refuse('the file has nothing but comments');
  const problems = new Problems();
  for (const { place, fields } of linesOf(text)) {
    const field: FieldReader = (position, name) => wholeNumber(fields[position - 1], position, name);
    problems.attempt({ place }, () => read(field, fields.length));
  }
  problems.throwIfAny();
}
