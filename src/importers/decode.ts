import { IMPORT_BOUNDS } from './bounds.ts';
import { refuse } from './problems.ts';

export interface Decoded {
  /** With `\n` for every line ending, and no byte order mark. */
  readonly text: string;
  readonly encoding: 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'Windows-1252';
}

const SAVE_AS_CSV = 'save it as CSV (File > Save As > CSV UTF-8) and use that';
const SIGNATURES: readonly (readonly [start: string, message: string])[] = [
  ['PK\x03\x04', `this is a workbook (.xlsx, .ods) or a zip archive, not text; ${SAVE_AS_CSV}`],
  ['\xd0\xcf\x11\xe0', `this is an Excel workbook (.xls), not text; ${SAVE_AS_CSV}`],
  ['\x1f\x8b', 'this file is compressed; unpack it with gunzip first'],
  ['%PDF', 'this is a PDF; export the table as CSV from the program that made it'],
  ['\xff\xfe\0\0', 'this file is in UTF-32; save it as UTF-8'],
  ['\0\0\xfe\xff', 'this file is in UTF-32; save it as UTF-8'],
];
const SAMPLE_BYTES = 4096;
const DOS_END_OF_FILE = '\x1a';

function startsWith(bytes: Uint8Array, start: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, start.length)) === start;
}

/** Without a byte order mark, UTF-16 shows in the zero half of each digit, separator and Latin letter. */
function utf16Order(bytes: Uint8Array): Decoded['encoding'] | undefined {
  if (startsWith(bytes, '\xff\xfe')) return 'UTF-16LE';
  if (startsWith(bytes, '\xfe\xff')) return 'UTF-16BE';
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const isMostlyZero = (parity: number): boolean =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length > sample.length / 4;
  if (isMostlyZero(1)) return 'UTF-16LE';
  return isMostlyZero(0) ? 'UTF-16BE' : undefined;
}

function decodeStrictly(bytes: Uint8Array, encoding: Decoded['encoding']): Decoded | undefined {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Streaming avoids a shortcut in Node that takes Windows-1252 for Latin-1 and loses € and curly quotes.
    return { text: decoder.decode(bytes, { stream: true }) + decoder.decode(), encoding };
  } catch {
    return undefined;
  }
}

function decodeAny(bytes: Uint8Array): Decoded | undefined {
  const marked = startsWith(bytes, '\xef\xbb\xbf') ? 'UTF-8' : utf16Order(bytes);
  if (marked) return decodeStrictly(bytes, marked);
  return decodeStrictly(bytes, 'UTF-8') ?? decodeStrictly(bytes, 'Windows-1252');
}

/** Reads a text file in whichever encoding its editor chose. */
export function decodeText(bytes: Uint8Array): Decoded {
  if (bytes.length > IMPORT_BOUNDS.fileBytes) {
    refuse(`a file has at most ${IMPORT_BOUNDS.fileBytes / 2 ** 20} MiB; split it`);
  }
  for (const [start, message] of SIGNATURES) if (startsWith(bytes, start)) refuse(message);
  const decoded = decodeAny(bytes);
  if (!decoded || decoded.text.includes('\0')) {
    refuse('this is not a text file, or it is damaged; save it again as CSV or JSON, in UTF-8');
  }
  const whole = decoded.text.endsWith(DOS_END_OF_FILE) ? decoded.text.slice(0, -1) : decoded.text;
  const text = whole.replace(/\r{0,2}\n|\r/g, '\n').replaceAll('\ufeff', '');
  if (text.trim() === '') refuse('the file is empty');
  return { text, encoding: decoded.encoding };
}
