const LONGEST_QUOTE = 60;

/** Shortens a user's text so that it fits in a message. */
export function clipped(text: unknown): string {
  const whole = String(text);
  return whole.length > LONGEST_QUOTE ? `${whole.slice(0, LONGEST_QUOTE).toWellFormed()}…` : whole;
}

/** Shortens a user's text for a message, and puts it in quotes. */
export function quote(text: unknown): string {
  return JSON.stringify(clipped(text));
}

const SAFE_IN_A_SHELL = /^[\w.,:/@%+][\w.,:/@%+=-]*$/;

/** Quotes any text so that a POSIX shell reads it as one word. */
export function shellQuoted(word: string): string {
  if (SAFE_IN_A_SHELL.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}

/** Writes a job's command as one would type it. A command in one string is already meant for a shell. */
export function commandLine(command: string | readonly string[]): string {
  if (typeof command === 'string') return command;
  return command.map((word) => (/^-[\w.,:/=-]*$/.test(word) ? word : shellQuoted(word))).join(' ');
}

/**
 * Matches text that a spreadsheet would run as a formula, including after blanks and in full-width
 * characters.
 */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

type Cell = string | number | boolean | null;

function cellOf(value: Cell | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * Writes CSV as a header and a line for each row. Text is escaped so that a spreadsheet never runs it as a
 * formula.
 */
export function csvLines<Column extends string>(
  columns: readonly Column[],
  rows: readonly Readonly<Partial<Record<Column, Cell>>>[],
): string[] {
  return [columns, ...rows.map((row) => columns.map((column) => row[column]))].map((cells) =>
    cells.map(cellOf).join(','),
  );
}
