import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';

/**
 * A backup is lines of JSON: a header, each table's start followed by its rows, the sequences, and a trailer.
 * A row is an array of its columns as PostgreSQL prints them, which keeps every type exact.
 *
 * Raise the number only when an older reader would misread the lines. A new schema needs no new format.
 */
export const FORMAT = 1;

/** How every format begins. */
export const OPENING = '{"leasehold":"backup"';
export const signatureSchema = z.object({ leasehold: z.literal('backup'), format: z.int().positive() });

export const headerSchema = signatureSchema.extend({
  /** Of the program that wrote it. */
  version: z.string(),
  createdAt: z.iso.datetime(),
  /** The last change that it holds. */
  seq: z.int(),
  /** Those that the database had run, which fix the schema of the rows. */
  migrations: z.array(z.int()).min(1),
});

export const sectionSchema = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()) }),
  z.object({ sequence: z.string(), lastValue: z.string() }),
  z.object({ rows: z.record(z.string(), z.int()), sha256: z.string() }),
]);

export type Header = z.infer<typeof headerSchema>;
export type Section = z.infer<typeof sectionSchema>;

/** A whole backup's header, and how many rows each table has. */
export interface Summary extends Header {
  readonly rows: Readonly<Record<string, number>>;
}

/** Why a file cannot be restored, and what to do. The message goes on from the file's name. */
export class BadBackup extends Error {}

export function damaged(cause: string): BadBackup {
  return new BadBackup(`is damaged: ${cause}; copy it again, or use another backup`);
}

export function truncated(): BadBackup {
  return new BadBackup('is cut short, and lacks its end; copy it again, or use another backup');
}

export function notABackup(): BadBackup {
  return new BadBackup('is not a Leasehold backup; give a file that "leasehold backup" wrote');
}

export function tooNew(): BadBackup {
  return new BadBackup(
    'was written by a later version of Leasehold; restore it with that version, or a later one',
  );
}

/** SHA-256 of the lines before the trailer, each ended by a line feed whatever ends it in the file. */
export class Checksum {
  private readonly hash = sha256.create();

  /** Returns the lines as they are written. */
  add(lines: readonly string[]): Uint8Array {
    const bytes = utf8ToBytes(`${lines.join('\n')}\n`);
    this.hash.update(bytes);
    return bytes;
  }

  finish(): string {
    return bytesToHex(this.hash.digest());
  }
}
