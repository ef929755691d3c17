import type fc from 'fast-check';
import { ImportError } from '../../src/importers/problems.ts';
import { ParseError, Refusal } from '../../src/model/refusal.ts';
import { Failure } from '../../src/terminal/failure.ts';

/** One parser, and what is needed to make inputs that get deep into it. */
export interface Target {
  readonly name: string;
  readonly parse: (text: string) => unknown;
  /** Inputs that it accepts. */
  readonly samples: readonly string[];
  /** Pieces of its syntax, which mutations put in and long runs repeat. */
  readonly words: readonly string[];
  /** Inputs that are well formed, or nearly. */
  readonly grammar: fc.Arbitrary<string>;
  /** The longest input that can reach it. */
  readonly mostCharacters: number;
  /** Hard inputs that no single run of a word makes, each of about so many characters. */
  readonly extremes?: Readonly<Record<string, (characters: number) => string>>;
}

const LONGEST_MESSAGE = 1500;
const LEAKS = /NaN|Infinity|undefined|\[object |call stack|Invalid (?:time|array|string)/g;

function hasOnlyFiniteNumbers(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null || seen.has(value)) return true;
  seen.add(value);
  const parts = value instanceof Map ? [...value.values()] : Object.values(value);
  return parts.every((part) => hasOnlyFiniteNumbers(part, seen));
}

function faultIn(message: string, text: string): string | undefined {
  if (message.length > LONGEST_MESSAGE) return `an error of ${message.length} characters`;
  const leak = message.match(LEAKS)?.find((word) => !text.includes(word));
  return leak && `an error that says ${leak}: ${message}`;
}

/** What is wrong with a parser's answer. Undefined for a sound value, and for a short error of its own. */
export function faultOf(answer: () => unknown, text: string): string | undefined {
  try {
    return hasOnlyFiniteNumbers(answer()) ? undefined : 'a value with NaN or Infinity in it';
  } catch (error) {
    if (error instanceof ImportError)
      return error.problems.map(({ message }) => faultIn(message, text)).find(Boolean);
    if (error instanceof ParseError || error instanceof Refusal || error instanceof Failure)
      return faultIn(error.message, text);
    return String(error).slice(0, 200);
  }
}
