import type { Command } from 'commander';
import type { Terminal } from '../terminal.ts';
import { harmless, harmlessLines } from './text.ts';

export interface Printer {
  readonly json: boolean;
  /** Prints `value` under --json, and otherwise the lines that `describe` makes for people. */
  print(value: unknown, describe: () => string | readonly string[]): void;
  /** An aside for people, on standard error. --json leaves it out. */
  hint(line: string): void;
}

export function printerFor(terminal: Terminal, command: Command): Printer {
  const json = command.optsWithGlobals().json === true;
  return {
    json,
    print(value, describe) {
      terminal.out(json ? asJson(value) : [describe()].flat().map(harmless).join('\n'));
    },
    hint(line) {
      if (!json) terminal.err(harmless(line));
    },
  };
}

export function asJson(value: unknown): string {
  return harmlessLines(JSON.stringify(value, null, 2));
}
