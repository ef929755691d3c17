import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { BadBackup } from '../../../ledger/backup/format.ts';
import { readBackup } from '../../../ledger/backup/read.ts';
import { type Restored, restoreBackup, SiteInTheWay, schemaOf } from '../../../ledger/backup/restore.ts';
import { codeOf, describeError } from '../../../ledger/failures.ts';
import { appliedIn, LaterSchema } from '../../../ledger/migrate.ts';
import { Failure, usageFailure } from '../../../terminal/failure.ts';
import { printerFor } from '../../../terminal/output.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { counted } from '../../../terminal/text.ts';
import { keepBackup } from '../backup/kept.ts';
import { linesOf } from '../backup/lines.ts';
import { fromInput, PIPE } from '../backup/piped.ts';
import { FolderInUse } from '../database/folder-lock.ts';
import { readMigrations } from '../database/migrations.ts';
import { openDatabase } from '../database/open.ts';
import { describeStorage, type Storage } from '../storage.ts';
import { describeContent } from './backup.ts';
import { siteToRestore } from './choice.ts';

type Outcome = Restored & { readonly kept?: string };

const ELSEWHERE = 'restore into an empty database or a new --data-dir';

const CAUSES_BY_SQLSTATE = new Map([
  ['42P07', 'it has tables of something else'],
  ['2BP01', 'an older backup needs the tables made anew, and a view or a key of yours depends on them'],
]);

function explain(error: unknown, file: string, name: string): unknown {
  if (error instanceof BadBackup) return usageFailure(`${file} ${error.message}`);
  if (error instanceof SiteInTheWay) return new Failure('conflict', `${name} ${error.message}`);
  if (error instanceof FolderInUse) return new Failure('conflict', `${error.fact}; stop that server first`);
  const cause =
    error instanceof LaterSchema ? 'a later version has migrated it' : CAUSES_BY_SQLSTATE.get(codeOf(error));
  if (cause) return new Failure('conflict', `${name} cannot take the backup: ${cause}; ${ELSEWHERE}`);
  return codeOf(error) && !(error instanceof Failure)
    ? new Error(`The restore failed (${describeError(error)}); put that right, and run it again`)
    : error;
}

/** Reads the whole file before the database is touched, so that a bad one keeps no server waiting. */
async function verify(path: string): Promise<void> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new Failure('not-found', `There is no file ${path}; correct its name`);
  if (!found.isFile()) throw usageFailure(`${path} is not a plain file; name the backup itself`);
  await readBackup(linesOf(path), { header: async (header) => void schemaOf(header, readMigrations()) });
}

async function restoreInto(storage: Storage, path: string, replace: boolean): Promise<Outcome> {
  await verify(path);
  const database = await openDatabase(storage);
  try {
    const known = readMigrations();
    const isAtRisk = replace && storage.url === undefined && (await appliedIn(database, known)).length > 0;
    const kept = isAtRisk ? await keepBackup(database, known, storage.dataDir, 'restore') : undefined;
    const options = { known, replace };
    return { ...(await database.patiently((own) => restoreBackup(own, linesOf(path), options))), kept };
  } finally {
    await database.close();
  }
}

export async function restore(terminal: Terminal, command: Command, file: string): Promise<void> {
  const replace = command.opts().replace === true;
  const storage = await siteToRestore(terminal, command, replace);
  const name = describeStorage(storage);
  const load = (path: string): Promise<Outcome> => restoreInto(storage, path, replace);
  const restored = await (file === PIPE ? fromInput(terminal, load) : load(resolve(file))).catch(
    (error: unknown) => {
      throw explain(error, file === PIPE ? 'The input' : file, name);
    },
  );
  const { createdAt, seq, rows, migrated, kept } = restored;
  printerFor(terminal, command).print(
    { database: name, file: file === PIPE ? file : resolve(file), createdAt, seq, rows, migrated, kept },
    () => [
      `Restored the backup of ${createdAt.replace(/\.\d+/, '')} to ${name}: ${describeContent(restored)}.`,
      ...(migrated > 0 ? [`Applied ${counted(migrated, 'migration')} to bring it up to date.`] : []),
      ...(kept ? [`The site that was there is kept in ${kept}.`] : []),
    ],
  );
}
