import { ParseError } from '../../model/refusal.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A variable that a flag may stand for, so that both are read alike. */
export interface Setting<T> {
  readonly variable: string;
  readonly parse: (text: string) => T;
  readonly byDefault: T;
}

/** Undefined if the variable is unset or blank. A fault is a `ParseError` that names the variable. */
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

export function readSetting<T>(env: Environment, { variable, parse, byDefault }: Setting<T>): T {
  return readVariable(env, variable, parse) ?? byDefault;
}

export function readSwitch(env: Environment, variable: string): boolean {
  const value = env[variable]?.trim().toLowerCase() ?? '';
  if (['true', '1', 'yes', 'on'].includes(value)) return true;
  if (['false', '0', 'no', 'off', ''].includes(value)) return false;
  throw new ParseError(`${variable} is ${JSON.stringify(value)}; set it to true or false`);
}
