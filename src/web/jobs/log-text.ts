// Turns the pieces of a job's output into text for the page.
import type { LogPiece } from '../../client/index.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's escapes begin with one
const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;

/**
 * Returns the text as a terminal would show it, without colours. A line that was redrawn, such as a progress
 * bar, keeps only its last state.
 */
function applyTerminalCodes(text: string): string {
  return text
    .replace(ESCAPE, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .replace(/(?![\t\n])\p{Cc}/gu, '');
}

/** Returns the output of one copy, with a separator line where each new run begins. */
export function logText(pieces: readonly LogPiece[], copy: number): string {
  const own = pieces.filter((piece) => piece.copy === copy).sort((a, b) => a.run - b.run);
  const marked = own.map(({ run, provider, text }, index) => {
    const last = own[index - 1];
    if (run === (last?.run ?? 1)) return text;
    return `${!last || last.text.endsWith('\n') ? '' : '\n'}── Run ${run}, on ${provider} ──\n${text}`;
  });
  return applyTerminalCodes(marked.join(''));
}

/** Returns the newest pieces, just enough of them to hold `characters` characters. */
export function newestPieces(pieces: readonly LogPiece[], characters: number): LogPiece[] {
  let length = 0;
  const first = pieces.findLastIndex(({ text }) => {
    length += text.length;
    return length >= characters;
  });
  return pieces.slice(Math.max(0, first));
}
