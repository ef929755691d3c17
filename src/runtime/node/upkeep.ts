import type { Printer } from '../../cli/output/print.ts';
import { counted } from '../../cli/output/text.ts';
import type { Environment } from '../../cli/terminal.ts';
import { openDatabase } from './database/open.ts';
import type { StorageOptions } from './options.ts';
import { describeStorage, storageOf } from './storage.ts';

export async function migrate(options: StorageOptions, env: Environment, printer: Printer): Promise<void> {
  const storage = storageOf(options, env);
  const name = describeStorage(storage);
  const database = await openDatabase(storage);
  const applied = await database.migrate().finally(() => database.close());
  printer.print({ database: name, applied }, () =>
    applied === 0 ? `${name} is up to date.` : `Applied ${counted(applied, 'migration')} to ${name}.`,
  );
}
