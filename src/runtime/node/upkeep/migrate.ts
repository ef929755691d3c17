import type { Command } from 'commander';
import { printerFor } from '../../../terminal/output.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { counted } from '../../../terminal/text.ts';
import { openDatabase } from '../database/open.ts';
import { describeStorage } from '../storage.ts';
import { storageToServe } from './choice.ts';

export async function migrate(terminal: Terminal, command: Command): Promise<void> {
  const printer = printerFor(terminal, command);
  const storage = storageToServe(terminal, command);
  const name = describeStorage(storage);
  const database = await openDatabase(storage);
  let backup: string | undefined;
  const onBackup = (file: string): void => {
    backup = file;
    printer.hint(`Backed up the database to ${file} first.`);
  };
  const applied = await database.migrate(onBackup).finally(() => database.close());
  printer.print({ database: name, applied, backup }, () =>
    applied === 0 ? `${name} is up to date.` : `Applied ${counted(applied, 'migration')} to ${name}.`,
  );
}
