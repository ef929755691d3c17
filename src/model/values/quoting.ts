const LONGEST_QUOTE = 60;

/** A user's text, short enough for a message. */
export function clipped(text: unknown): string {
  const whole = String(text);
  return whole.length > LONGEST_QUOTE ? `${whole.slice(0, LONGEST_QUOTE).toWellFormed()}…` : whole;
}

/** The same, in quotes. */
export function quote(text: unknown): string {
  return JSON.stringify(clipped(text));
}

const SAFE_IN_A_SHELL = /^[\w.,:/@%+][\w.,:/@%+=-]*$/;

/** One word for a POSIX shell, whatever is in it. */
export function shellQuoted(word: string): string {
  if (SAFE_IN_A_SHELL.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}

/** A job's command as one would type it. Text is a shell's already. */
export function commandLine(command: string | readonly string[]): string {
  if (typeof command === 'string') return command;
  return command.map((word) => (/^-[\w.,:/=-]*$/.test(word) ? word : shellQuoted(word))).join(' ');
}

/** What a spreadsheet would take for a formula, also after blanks and in full-width forms. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function cellOf(value: string | number | null): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A header and a line for each row, in which text stays text when a spreadsheet opens it. */
export function csvLines<Column extends string>(
  columns: readonly Column[],
  rows: readonly Readonly<Record<Column, string | number | null>>[],
): string[] {
  return [columns, ...rows.map((row) => columns.map((column) => row[column]))].map((cells) =>
    cells.map(cellOf).join(','),
  );
}
