import { resolve } from 'node:path';
import type { Command } from 'commander';
import { EXIT, Exit, usageFailure } from '../../../cli/failure.ts';
import { printerFor } from '../../../cli/output/print.ts';
import { counted } from '../../../cli/output/text.ts';
import type { Terminal } from '../../../cli/terminal.ts';
import type { Summary } from '../../../ledger/backup/format.ts';
import { requirePlaceFor, saveBackup } from '../backup/save.ts';
import { requireOneStorage, withUpkeep } from './source.ts';

export function backupPathOf(file: string): string {
  if (file !== '-' && file.trim() !== '') return resolve(file);
  throw usageFailure('A backup is read twice, to check it, so it cannot be piped; name a file');
}

export function describeContent({ rows, seq }: Summary): string {
  const counts = ['provider', 'project', 'lease', 'job'].map((noun) => counted(rows[`${noun}s`] ?? 0, noun));
  return `${counts.join(', ')}, up to change ${seq}`;
}

export async function backup(terminal: Terminal, command: Command, file: string): Promise<void> {
  const path = backupPathOf(file);
  const { force } = command.opts<{ force?: true }>();
  requireOneStorage(command, terminal.env);
  requirePlaceFor(path, { force });
  await withUpkeep(terminal, command, async (upkeep, name) => {
    const bytes = await upkeep.backup();
    const signal = terminal.catchInterrupt();
    const summary = await saveBackup(bytes, path, { force, signal }).catch((error: unknown) => {
      throw signal.aborted ? new Exit(EXIT.interrupted) : error;
    });
    const { createdAt, seq, rows } = summary;
    printerFor(terminal, command).print(
      { database: name, file: path, createdAt, seq, rows },
      () => `Backed up ${name} to ${file}: ${describeContent(summary)}.`,
    );
  });
}
