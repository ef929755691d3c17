import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { chardet } from 'jschardet';
import { IMPORT_BOUNDS } from './bounds.ts';
import { refuse } from './problems.ts';

export interface Decoded {
  /** The text, with `\n` for every line ending and no byte order mark. */
  readonly text: string;
  readonly encoding: string;
}

/** The standard name of each encoding that a file may have, by the name that the detector gives it. */
const ENCODINGS = new Map([
  ['ascii', 'UTF-8'],
  ['utf-8', 'UTF-8'],
  ['UTF-8-SIG', 'UTF-8'],
  ['UTF-16', 'UTF-16'],
  ['utf-16-le', 'UTF-16LE'],
  ['utf-16-be', 'UTF-16BE'],
  ['Windows-1252', 'Windows-1252'],
]);

/**
 * With every encoding to choose from, the detector misreads short Windows-1252 files. With its usual sample of
 * 200 kB, it misreads a file whose first accent comes later.
 */
const DETECTION = { includeEncodings: [...ENCODINGS.keys()], maxBytes: IMPORT_BOUNDS.fileBytes };

const SAVE_AS_CSV = 'save it as CSV (File > Save As > CSV UTF-8) and use that';
/** The first bytes of files that people often mistake for text, with the advice to give for each. */
const SIGNATURES: readonly (readonly [start: string, message: string])[] = [
  ['PK\x03\x04', `this is a workbook (.xlsx, .ods) or a zip archive, not text; ${SAVE_AS_CSV}`],
  ['\xd0\xcf\x11\xe0', `this is an Excel workbook (.xls), not text; ${SAVE_AS_CSV}`],
  ['\x1f\x8b', 'this file is compressed; unpack it with gunzip first'],
  ['%PDF', 'this is a PDF; export the table as CSV from the program that made it'],
  ['\xff\xfe\0\0', 'this file is in UTF-32; save it as UTF-8'],
  ['\0\0\xfe\xff', 'this file is in UTF-32; save it as UTF-8'],
];
const DOS_END_OF_FILE = '\x1a';

function startsWith(bytes: Uint8Array, start: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, start.length)) === start;
}

/**
 * Returns the text of a file in UTF-8, UTF-16 or Windows-1252, and throws an ImportError for a file that is not
 * text. The detector is slow to load, so the CLI imports this module only when it reads such a file.
 */
export function decodeText(bytes: Uint8Array): Decoded {
  if (bytes.length > IMPORT_BOUNDS.fileBytes) {
    refuse(`a file has at most ${IMPORT_BOUNDS.fileBytes / 2 ** 20} MiB; split it`);
  }
  for (const [start, message] of SIGNATURES) if (startsWith(bytes, start)) refuse(message);
  // The detector names no encoding for a table that starts like a binary format, as `BMC,name` does.
  // The decoder then uses its default, which is UTF-8.
  const encoding = ENCODINGS.get(chardet.detect(bytes, DETECTION).encoding ?? '');
  const decoded = legacyHookDecode(bytes, encoding);
  // The decoder writes U+FFFD for bytes that it cannot read.
  if (decoded.includes('\0') || decoded.includes('\ufffd')) {
    refuse('this is not a text file, or it is damaged; save it again as CSV or JSON, in UTF-8');
  }
  const whole = decoded.endsWith(DOS_END_OF_FILE) ? decoded.slice(0, -1) : decoded;
  const text = whole.replace(/\r{0,2}\n|\r/g, '\n').replaceAll('\ufeff', '');
  if (text.trim() === '') refuse('the file is empty');
  return { text, encoding: encoding ?? 'UTF-8' };
}
