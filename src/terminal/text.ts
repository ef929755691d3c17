import stringWidth from 'string-width';

/**
 * Matches control characters, line separators and the marks that reorder text. Each could forge what a
 * terminal shows.
 */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const CONTROL_IN_OUTPUT = new RegExp(String.raw`(?![\t\n\r]|\x1b\[[\d;]*[mK])${UNPRINTABLE.source}`, 'gu');
const PRINTABLE_ASCII = /^[ -~]*$/;
const graphemes = new Intl.Segmenter();

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Escapes control characters and line breaks, so that a terminal shows the text and does not obey it. */
export function escapeControls(text: string): string {
  return text.replace(UNPRINTABLE, escaped);
}

/** Escapes control characters but keeps line breaks. Valid JSON stays valid and keeps its meaning. */
export function escapeControlsInLines(text: string): string {
  return text.split('\n').map(escapeControls).join('\n');
}

/**
 * Escapes control characters in a program's output. Tabs, colours and the codes that redraw the current line
 * are kept.
 */
export function escapeControlsInOutput(text: string): string {
  return text.replace(CONTROL_IN_OUTPUT, escaped);
}

/** Returns how many columns of a terminal the text takes. */
export function widthOf(text: string): number {
  return PRINTABLE_ASCII.test(text) ? text.length : stringWidth(text);
}

export function padded(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
  return align === 'left' ? text + padding : padding + text;
}

export function shortened(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = '';
  for (const { segment } of graphemes.segment(text)) {
    if (widthOf(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Returns a count with its noun, such as `1 host` or `1,523 hosts`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Joins the first `most` names and counts the rest, as in `a, b and 3 more`. */
export function listed(names: readonly string[], most = Infinity, separator = ', '): string {
  const more = names.length - most;
  return names.slice(0, most).join(separator) + (more > 0 ? ` and ${more.toLocaleString('en-US')} more` : '');
}
