// Reads settings from environment variables, with errors that name the variable.

import { ParseError } from '../../model/refusal.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A setting that a flag or a variable may give. Both are parsed the same way. */
export interface Setting<T> {
  readonly variable: string;
  readonly parse: (text: string) => T;
  readonly byDefault: T;
}

/**
 * Parses a variable, or returns undefined if it is unset or blank. A bad value throws a `ParseError` that
 * names the variable.
 */
export function readVariable<T>(
  env: Environment,
  variable: string,
  parse: (text: string) => T,
): T | undefined {
  const text = env[variable]?.trim();
  try {
    return text ? parse(text) : undefined;
  } catch (error) {
    throw error instanceof ParseError ? new ParseError(`${variable}: ${error.message}`) : error;
  }
}

/** Returns the value of a setting's variable, or else its default. */
export function readSetting<T>(env: Environment, { variable, parse, byDefault }: Setting<T>): T {
  return readVariable(env, variable, parse) ?? byDefault;
}

/** Reads a variable that is true or false. An unset variable is false. */
export function readSwitch(env: Environment, variable: string): boolean {
  const value = env[variable]?.trim().toLowerCase() ?? '';
  if (['true', '1', 'yes', 'on'].includes(value)) return true;
  if (['false', '0', 'no', 'off', ''].includes(value)) return false;
  throw new ParseError(`${variable} is ${JSON.stringify(value)}; set it to true or false`);
}
