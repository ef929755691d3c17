/** For `addHelpText('after', …)`. Lines that start with `#` explain the next. */
export function examples(...lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
