import { Option } from 'commander';
import { Failure } from '../terminal/failure.ts';
import { harmless } from '../terminal/text.ts';
import type { Session } from './session.ts';

export interface ConfirmFlags {
  readonly yes?: boolean;
}

export function yesFlag(): Option {
  return new Option('-y, --yes', 'do not ask first');
}

/** Asks a person before what cannot be undone. A script is not asked. */
export async function confirm(
  { terminal, json }: Session,
  flags: ConfirmFlags,
  question: string,
): Promise<void> {
  if (flags.yes || json || !terminal.interactive) return;
  if (/^y(es)?$/i.test(await terminal.ask(`${harmless(question)} [y/N]`))) return;
  throw new Failure('conflict', 'Nothing was changed.');
}
