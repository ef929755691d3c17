import { Problems, quote, refuse } from '../../importers/problems.ts';
import { ParseError } from '../../model/refusal.ts';

const COMMENT = /^[;#]/;
const NUMBER = /^-?\d{1,10}(?:\.\d+)?$/;

/** A line's field by its position, from 1, rounded to a whole number. */
export type FieldReader = (position: number, name: string) => number;

function linesOf(text: string): { place: string; fields: string[] }[] {
  return text.split('\n').flatMap((line, index) => {
    const content = line.trim();
    return content === '' || COMMENT.test(content)
      ? []
      : [{ place: `line ${index + 1}`, fields: content.split(/\s+/) }];
  });
}

/** Whether the text is numbers between spaces, as SWF and LWF are, and no table with a header. */
export function hasNumberedFields(text: string): boolean {
  const fields = linesOf(text.slice(0, 2 ** 16))[0]?.fields ?? [];
  return fields.length > 1 && fields.slice(0, 2).every((field) => NUMBER.test(field));
}

function wholeNumber(text: string | undefined, position: number, name: string): number {
  if (text !== undefined && NUMBER.test(text)) return Math.round(Number(text));
  const found = text === undefined ? 'is missing' : `is ${quote(text)}`;
  throw new ParseError(`field ${position}, the ${name}, ${found}; it must be a number such as 3600`);
}

/** Hands `read` each line that is no comment, and then throws an ImportError for those it could not read. */
export function readFields(text: string, read: (field: FieldReader, count: number) => void): void {
  const lines = linesOf(text);
  if (lines.length === 0) refuse('the file has nothing but comments');
  const problems = new Problems();
  for (const { place, fields } of lines) {
    const field: FieldReader = (position, name) => wholeNumber(fields[position - 1], position, name);
    problems.attempt({ place }, () => read(field, fields.length));
  }
  problems.throwIfAny();
}
