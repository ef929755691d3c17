// Finds where a new read of a pod's log joins what was read before. A count of bytes cannot tell, because a kubelet
// serves only the newest file of a log that it has rotated.

/** A line that is later than all the lines before it, and where that line begins in the job's output. */
export interface Bookmark {
  /** Nanoseconds since 1970, in as many digits as make times compare as text. */
  readonly time: string;
  readonly offset: number;
}

const STAMP = /^(\d{4}-[\d-]{5}T[\d:]{8})(?:\.(\d{1,9}))?(Z|[+-][\d:]{5}) /;
/** Matches text that may be the beginning of a stamp. */
const PART_OF_STAMP = /^\d[\dTZ:.+-]{0,34}$/;
const GAP_NOTE = '\n[leasehold: the node rotated this log, so some output may be missing here]\n';

function timeOf([, seconds, fraction = '', zone]: RegExpExecArray): string {
  return String(Date.parse(`${seconds}${zone}`) / 1000).padStart(12, '0') + fraction.padEnd(9, '0');
}

/** Turns one read of a log with timestamps into pieces of the job's output, without them. */
export class LogReader {
  bookmark: Bookmark | undefined;
  private readonly received: number;
  /** Where the next text belongs. It is undefined until the read has reached the bookmark. */
  private offset: number | undefined;
  private isLineStart = true;
  private heldBack = '';

  /** `received` is the number of bytes that the server has. */
  constructor(bookmark: Bookmark | undefined, received: number) {
    this.bookmark = bookmark;
    this.received = received;
    this.offset = bookmark ? undefined : 0;
  }

  /** Takes the next chunk of the stream, and returns a piece if the chunk has anything that the server lacks. */
  read(chunk: string): { offset: number; text: string } | undefined {
    // The API takes no NUL.
    const lines = (this.heldBack + chunk).replaceAll('\0', '\ufffd').split(/(?<=\n)/);
    this.heldBack = '';
    const text = lines.map((line) => this.textOf(line)).join('');
    if (text === '' || this.offset === undefined || this.offset <= this.received) return undefined;
    return { offset: this.offset - Buffer.byteLength(text), text };
  }

  /** Returns what a line, or a part of one, adds to the output. */
  private textOf(line: string): string {
    if (this.isLineStart && (line === '' || PART_OF_STAMP.test(line))) {
      this.heldBack = line;
      return '';
    }
    const stamp = this.isLineStart ? STAMP.exec(line) : null;
    this.isLineStart = line.endsWith('\n');
    const note = stamp ? this.reach(timeOf(stamp)) : '';
    if (this.offset === undefined) return '';
    const text = line.slice(stamp?.[0].length);
    this.offset += Buffer.byteLength(text);
    return note + text;
  }

  /** Moves to a line of this time. Returns a note if the bookmark's line is no longer in the log. */
  private reach(time: string): string {
    const { bookmark } = this;
    if (bookmark && time <= bookmark.time) {
      if (time === bookmark.time) this.offset ??= bookmark.offset;
      return '';
    }
    const note = this.offset === undefined ? GAP_NOTE : '';
    this.offset ??= this.received + Buffer.byteLength(note);
    this.bookmark = { time, offset: this.offset };
    return note;
  }
}
