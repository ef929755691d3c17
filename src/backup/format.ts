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

/** A backup of any format begins with this text. */
export const OPENING = '{"leasehold":"backup"';
export const signatureSchema = z.object({ leasehold: z.literal('backup'), format: z.int().positive() });

export const headerSchema = signatureSchema.extend({
  /** The version of Leasehold that wrote the backup. */
  version: z.string(),
  createdAt: z.iso.datetime(),
  /** The last change that the backup holds. */
  seq: z.int(),
  /** The migrations that the database had run. They determine the schema of the rows. */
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

/** Says why a file cannot be restored, and what to do. The message is written to follow the file's name. */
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

/**
 * Computes the SHA-256 of the lines before the trailer. Each line is hashed with a line feed, whichever line
 * ending the file has.
 */
export class Checksum {
  private readonly hash = sha256.create();

  /** Adds lines to the checksum, and returns the bytes to write for them. */
  add(lines: readonly string[]): Uint8Array {
    const bytes = utf8ToBytes(`${lines.join('\n')}\n`);
    this.hash.update(bytes);
    return bytes;
  }

  finish(): string {
    return bytesToHex(this.hash.digest());
  }
}
