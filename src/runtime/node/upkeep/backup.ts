import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Summary } from '../../../ledger/backup/format.ts';
import { EXIT, Exit, usageFailure } from '../../../terminal/failure.ts';
import { printerFor } from '../../../terminal/output.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { counted } from '../../../terminal/text.ts';
import { PIPE, toOutput } from '../backup/piped.ts';
import { requirePlaceFor, saveBackup } from '../backup/save.ts';
import { type Site, siteToBackUp } from './choice.ts';
import { withUpkeep } from './source.ts';

type Saved = Summary & { readonly database: string };

export function describeContent({ rows, seq }: Summary): string {
  const counts = ['provider', 'project', 'lease', 'job'].map((noun) => counted(rows[`${noun}s`] ?? 0, noun));
  return `${counts.join(', ')}, up to change ${seq}`;
}

function saveTo(path: string, terminal: Terminal, command: Command, site: Site): Promise<Saved> {
  const { force } = command.opts<{ force?: true }>();
  requirePlaceFor(path, { force });
  return withUpkeep(terminal, command, site, async (upkeep, database) => {
    const bytes = await upkeep.backup();
    const signal = terminal.catchInterrupt();
    const summary = await saveBackup(bytes, path, { force, signal }).catch((error: unknown) => {
      throw signal.aborted ? new Exit(EXIT.interrupted) : error;
    });
    return { ...summary, database };
  });
}

export async function backup(terminal: Terminal, command: Command, file: string): Promise<void> {
  const printer = printerFor(terminal, command);
  if (file === PIPE && printer.json)
    throw usageFailure(
      'The backup and --json cannot share standard output; name a file, or leave out the flag',
    );
  const site = await siteToBackUp(terminal, command);
  const save = (path: string): Promise<Saved> => saveTo(path, terminal, command, site);
  const saved = await (file === PIPE ? toOutput(terminal, save) : save(resolve(file)));
  const { database, createdAt, seq, rows } = saved;
  if (file === PIPE) return printer.hint(`Backed up ${database}: ${describeContent(saved)}.`);
  printer.print(
    { database, file: resolve(file), createdAt, seq, rows },
    () => `Backed up ${database} to ${file}: ${describeContent(saved)}.`,
  );
}
