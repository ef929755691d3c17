import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../cli/failure.ts';
import type { Printer } from '../../cli/output/print.ts';
import { counted } from '../../cli/output/text.ts';
import type { Environment } from '../../cli/terminal.ts';
import { auditTables, type Finding } from '../../ledger/audit.ts';
import { codeOf } from '../../ledger/failures.ts';
import { openDatabase } from './database/open.ts';
import type { StorageOptions } from './options.ts';
import { describeStorage, type Storage, storageOf } from './storage.ts';

const UNDEFINED_TABLE = '42P01';

export async function migrate(options: StorageOptions, env: Environment, printer: Printer): Promise<void> {
  const storage = storageOf(options, env);
  const name = describeStorage(storage);
  const database = await openDatabase(storage);
  const applied = await database.migrate().finally(() => database.close());
  printer.print({ database: name, applied }, () =>
    applied === 0 ? `${name} is up to date.` : `Applied ${counted(applied, 'migration')} to ${name}.`,
  );
}

/** A mistyped folder or database name must not be made, and then pass for a clean site. */
async function audit(storage: Storage): Promise<Finding[]> {
  const missing = new Failure(
    'not-found',
    `There is no Leasehold database of this version at ${describeStorage(storage)}; correct --data-dir or DATABASE_URL, or run "leasehold migrate"`,
  );
  if (storage.url === undefined && !existsSync(join(storage.dataDir, 'database'))) throw missing;
  const database = await openDatabase(storage);
  try {
    return await auditTables(database);
  } catch (error) {
    throw codeOf(error) === UNDEFINED_TABLE ? missing : error;
  } finally {
    await database.close();
  }
}

export async function check(options: StorageOptions, env: Environment, printer: Printer): Promise<void> {
  const storage = storageOf(options, env);
  const name = describeStorage(storage);
  const findings = await audit(storage);
  const ok = findings.length === 0;
  printer.print({ database: name, ok, findings }, () =>
    ok
      ? `${name} keeps every promise that its tables can show.`
      : findings.map(({ promise, detail }) => `Promise ${promise}: ${detail}`),
  );
  if (!ok) throw new Error(`${name} breaks a promise; keep a copy of it, and report the findings as a bug`);
}
