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
