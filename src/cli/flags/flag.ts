import { type Command, Option } from 'commander';
import { each, label, once, type Reader, reading, selector, words } from './values.ts';

/** A flag that takes a value. What `read` refuses is reported under the flag's name. */
export function flag(usage: string, description: string): Option;
export function flag<T>(usage: string, description: string, read: Reader<T>): Option;
export function flag(usage: string, description: string, read = once<unknown>(String)): Option {
  const option = new Option(usage, description);
  return option.argParser((text, previous) => reading(option.long ?? usage, () => read(text, previous)));
}

export function withFlags(command: Command, ...options: readonly Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

export function whereFlag(what: string): Option {
  return flag('-w, --where <selector>', `only ${what} that match, such as "model=A100,vram>=40"`, selector);
}

export function labelFlag(): Option {
  return flag('-l, --label <key=value>', 'set a label (repeatable)', each(label));
}

export function removeLabelFlag(): Option {
  return flag('--remove-label <key>', 'remove a label (repeatable)', words);
}
