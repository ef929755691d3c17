// What `leasehold backup`, `restore`, `migrate`, `rewind` and `check` do. commands.ts declares their flags.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { BadBackup, type Summary } from '../../../backup/format.ts';
import { loadFromStdin, PIPE, saveToStdout } from '../../../backup/node/pipe.ts';
import { readBackupLines } from '../../../backup/node/read-file.ts';
import { requireWritablePath, saveBackup, saveSafetyBackup } from '../../../backup/node/save.ts';
import { readBackup } from '../../../backup/read.ts';
import { DatabaseNotEmpty, type Restored, restoreBackup, schemaOf } from '../../../backup/restore.ts';
import { codeOf, describeError } from '../../../ledger/failures.ts';
import { appliedMigrations, NewerSchema } from '../../../ledger/migrate.ts';
import { rewindTime } from '../../../ledger/tables/rewind.ts';
import { Refusal } from '../../../model/refusal.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import { EXIT, Exit, Failure, usageFailure } from '../../../terminal/failure.ts';
import { printerFor } from '../../../terminal/output.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { counted } from '../../../terminal/text.ts';
import { FolderInUse } from '../database/folder-lock.ts';
import { describeStorage, openDatabase, readMigrations, type Storage } from '../database/open.ts';
import {
  type Site,
  siteToBackUp,
  siteToCheck,
  siteToRestore,
  storageToServe,
  withAdminTasks,
  withSiteDatabase,
} from './site.ts';

type Saved = Summary & { readonly database: string };

export function describeContent({ rows, seq }: Summary): string {
  const counts = ['provider', 'project', 'lease', 'job'].map((noun) => counted(rows[`${noun}s`] ?? 0, noun));
  return `${counts.join(', ')}, up to change ${seq}`;
}

function saveTo(path: string, terminal: Terminal, command: Command, site: Site): Promise<Saved> {
  const { force } = command.opts<{ force?: true }>();
  requireWritablePath(path, { force });
  return withAdminTasks(terminal, command, site, async (tasks, database) => {
    const bytes = await tasks.backup();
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
  const saved = await (file === PIPE ? saveToStdout(terminal, save) : save(resolve(file)));
  const { database, createdAt, seq, rows } = saved;
  if (file === PIPE) return printer.hint(`Backed up ${database}: ${describeContent(saved)}.`);
  printer.print(
    { database, file: resolve(file), createdAt, seq, rows },
    () => `Backed up ${database} to ${file}: ${describeContent(saved)}.`,
  );
}

type Outcome = Restored & { readonly kept?: string };

const ELSEWHERE = 'restore into an empty database or a new --data-dir';

const CAUSES_BY_SQLSTATE = new Map([
  ['42P07', 'it has tables of something else'],
  ['2BP01', 'an older backup needs the tables made anew, and a view or a key of yours depends on them'],
]);

function explainRestoreError(error: unknown, file: string, name: string): unknown {
  if (error instanceof BadBackup) return usageFailure(`${file} ${error.message}`);
  if (error instanceof DatabaseNotEmpty) return new Failure('conflict', `${name} ${error.message}`);
  if (error instanceof FolderInUse) return new Failure('conflict', `${error.fact}; stop that server first`);
  const cause =
    error instanceof NewerSchema ? 'a later version has migrated it' : CAUSES_BY_SQLSTATE.get(codeOf(error));
  if (cause) return new Failure('conflict', `${name} cannot take the backup: ${cause}; ${ELSEWHERE}`);
  return codeOf(error) && !(error instanceof Failure)
    ? new Error(`The restore failed (${describeError(error)}); put that right, and run it again`)
    : error;
}

/** Reads the whole file before the database is touched, so that a bad one keeps no server waiting. */
async function verifyBackup(path: string): Promise<void> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new Failure('not-found', `There is no file ${path}; correct its name`);
  if (!found.isFile()) throw usageFailure(`${path} is not a plain file; name the backup itself`);
  await readBackup(readBackupLines(path), {
    header: async (header) => void schemaOf(header, readMigrations()),
  });
}

async function restoreInto(storage: Storage, path: string, replace: boolean): Promise<Outcome> {
  await verifyBackup(path);
  const database = await openDatabase(storage);
  try {
    const known = readMigrations();
    const isAtRisk =
      replace && storage.url === undefined && (await appliedMigrations(database, known)).length > 0;
    const kept = isAtRisk ? await saveSafetyBackup(database, known, storage.dataDir, 'restore') : undefined;
    const options = { known, replace };
    return {
      ...(await database.withoutTimeouts((own) => restoreBackup(own, readBackupLines(path), options))),
      kept,
    };
  } finally {
    await database.close();
  }
}

export async function restore(terminal: Terminal, command: Command, file: string): Promise<void> {
  const replace = command.opts().replace === true;
  const storage = await siteToRestore(terminal, command, replace);
  const name = describeStorage(storage);
  const load = (path: string): Promise<Outcome> => restoreInto(storage, path, replace);
  const restored = await (file === PIPE ? loadFromStdin(terminal, load) : load(resolve(file))).catch(
    (error: unknown) => {
      throw explainRestoreError(error, file === PIPE ? 'The input' : file, name);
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

export async function rewind(terminal: Terminal, command: Command): Promise<void> {
  const storage = storageToServe(terminal, command);
  const name = describeStorage(storage);
  const { seconds, endedLeases } = await withSiteDatabase(storage, rewindTime).catch((error: unknown) => {
    if (error instanceof FolderInUse) throw new Failure('conflict', `${error.fact}; stop that server first`);
    throw error instanceof Refusal ? new Failure(error.code, error.message) : error;
  });
  printerFor(terminal, command).print({ database: name, seconds, endedLeases }, () =>
    seconds === 0
      ? `The time of ${name} is not ahead of its clock.`
      : [
          `Took the time of ${name} back by ${formatDuration(seconds)}.`,
          ...endedLeases.map((id) => `The lease ${id} ended meanwhile, and stays ended.`),
        ],
  );
}

export async function check(terminal: Terminal, command: Command): Promise<void> {
  await withAdminTasks(terminal, command, await siteToCheck(terminal, command), async (tasks, name) => {
    const findings = await tasks.check();
    const ok = findings.length === 0;
    printerFor(terminal, command).print({ database: name, ok, findings }, () =>
      ok
        ? `${name} keeps every promise that its tables can show.`
        : findings.map(({ promise, detail }) => `Promise ${promise}: ${detail}`),
    );
    if (!ok) throw new Error(`${name} breaks a promise; keep a copy of it, and report the findings as a bug`);
  });
}
