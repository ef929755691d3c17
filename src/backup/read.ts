// Parses the lines of a backup, and checks that it is complete and unchanged.

import {
  Checksum,
  damaged,
  FORMAT,
  type Header,
  headerSchema,
  notABackup,
  OPENING,
  type Section,
  type Summary,
  sectionSchema,
  signatureSchema,
  tooNew,
  truncated,
} from './format.ts';

const PAGE_CHARACTERS = 1_000_000;

/** Receives a backup's parts in order. They are known to be intact only once `readBackup` has returned. */
export interface Receiver {
  header?(header: Header): Promise<void>;
  table?(name: string, columns: readonly string[]): Promise<void>;
  /**
   * Receives rows of the table that was announced last. Each line should be a JSON array, but none has been
   * parsed.
   */
  rows?(lines: readonly string[]): Promise<void>;
  sequence?(name: string, lastValue: string): Promise<void>;
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function headerOf(line: string): Header {
  const value = parsed(line);
  const signature = signatureSchema.safeParse(value).data;
  if (signature && signature.format > FORMAT) throw tooNew();
  const header = headerSchema.safeParse(value).data;
  if (header) return header;
  if (!line.startsWith(OPENING)) throw notABackup();
  throw line.endsWith('}') ? damaged('its first line cannot be read') : truncated();
}

class Reader {
  private readonly receiver: Receiver;
  private readonly checksum = new Checksum();
  private readonly counts = new Map<string, number>();
  private header: Header | undefined;
  private table: string | undefined;
  private page: string[] = [];
  private pageCharacters = 0;
  /** An unreadable line means damage if another line follows it, and a truncated file if none does. */
  private sawUnreadableLine = false;
  private summary: Summary | undefined;

  constructor(receiver: Receiver) {
    this.receiver = receiver;
  }

  async take(line: string): Promise<void> {
    if (this.summary) throw damaged('it goes on after its end');
    if (this.sawUnreadableLine) throw damaged('one of its lines cannot be read');
    if (!this.header) {
      this.header = headerOf(line);
      this.checksum.add([line]);
      await this.receiver.header?.(this.header);
    } else if (line.startsWith('[')) {
      this.page.push(line);
      this.pageCharacters += line.length;
      if (this.pageCharacters >= PAGE_CHARACTERS) await this.flush();
    } else {
      await this.flush();
      await this.takeSection(this.header, line);
    }
  }

  finish(): Summary {
    if (this.summary) return this.summary;
    throw this.header ? truncated() : notABackup();
  }

  private async flush(): Promise<void> {
    const lines = this.page.splice(0);
    this.pageCharacters = 0;
    if (lines.length === 0) return;
    if (this.table === undefined) throw damaged('it has rows of no table');
    this.checksum.add(lines);
    this.counts.set(this.table, (this.counts.get(this.table) ?? 0) + lines.length);
    await this.receiver.rows?.(lines);
  }

  private async takeSection(header: Header, line: string): Promise<void> {
    const section = sectionSchema.safeParse(parsed(line)).data;
    if (!section) this.sawUnreadableLine = true;
    else if ('sha256' in section) this.summary = this.summaryOf(header, section);
    else {
      this.checksum.add([line]);
      if ('sequence' in section) return this.receiver.sequence?.(section.sequence, section.lastValue);
      this.table = section.table;
      this.counts.set(section.table, 0);
      await this.receiver.table?.(section.table, section.columns);
    }
  }

  private summaryOf(header: Header, { rows, sha256 }: Extract<Section, { sha256: string }>): Summary {
    const listed = new Map(Object.entries(rows));
    for (const table of new Set([...listed.keys(), ...this.counts.keys()])) {
      const [found = 0, due = 0] = [this.counts.get(table), listed.get(table)];
      if (found !== due) throw damaged(`it has ${found} rows of ${table}, and should have ${due}`);
    }
    if (sha256 !== this.checksum.finish()) throw damaged('its checksum does not match');
    return { ...header, rows };
  }
}

/** Reads a backup's lines to their end. It throws a `BadBackup` unless they are all there, and unchanged. */
export async function readBackup(lines: AsyncIterable<string>, receiver: Receiver = {}): Promise<Summary> {
  const reader = new Reader(receiver);
  for await (const line of lines) await reader.take(line);
  return reader.finish();
}
