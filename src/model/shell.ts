const SAFE_IN_A_SHELL = /^[\w.,:/@%+][\w.,:/@%+=-]*$/;

/** One word for a POSIX shell, whatever is in it. */
export function quoted(word: string): string {
  if (SAFE_IN_A_SHELL.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}

/** A job's command as one would type it. Text is a shell's already. */
export function commandLine(command: string | readonly string[]): string {
  if (typeof command === 'string') return command;
  return command.map((word) => (/^-[\w.,:/=-]*$/.test(word) ? word : quoted(word))).join(' ');
}
