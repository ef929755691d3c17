/** The copy and run of a job that some output came from. */
export interface LogSource {
  readonly job: string;
  readonly grant: string;
  readonly provider: string;
  readonly copy: number;
  /** Runs are counted from 1. */
  readonly run: number;
}

/** Some output as a driver sends it. */
export interface LogOutput {
  /** Where the text begins among the UTF-8 bytes of its grant's output. */
  readonly offset: number;
  readonly text: string;
}

export interface LogPiece extends Pick<LogSource, 'provider' | 'copy' | 'run'> {
  /** Where the piece begins among the bytes of its job's log, which has every copy and run together. */
  readonly position: number;
  readonly bytes: number;
  readonly time: number;
  readonly text: string;
}

export interface LogPage {
  readonly pieces: readonly LogPiece[];
  readonly hasMore: boolean;
}

export function utf8Length(text: string): number {
  return new TextEncoder().encode(text).length;
}

/**
 * Returns the part of some output that lies beyond the offset `reached`. It never begins inside a character.
 */
export function textBeyond({ offset, text }: LogOutput, reached: number): string {
  if (reached <= offset) return text;
  const bytes = new TextEncoder().encode(text);
  let start = reached - offset;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start += 1;
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(start));
}
