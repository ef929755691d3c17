import { InvalidArgumentError, Option } from 'commander';
import { ParseError } from '../../model/refusal.ts';
import type { Choice } from '../settings/environment.ts';

/** A flag that overrides a variable. `shown` is its default as the help gives it. */
export function choiceOption<T>(flags: string, meaning: string, choice: Choice<T>, shown?: string): Option {
  function parse(text: string): T {
    try {
      return choice.parse(text);
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new InvalidArgumentError(`${error.message.replace(/^./, (first) => first.toUpperCase())}.`);
    }
  }
  return new Option(flags, meaning).env(choice.variable).argParser(parse).default(choice.byDefault, shown);
}
