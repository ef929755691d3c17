const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const LIST = new Intl.ListFormat('en-GB');

/** `1,523`. */
export function numberText(value: number): string {
  return NUMBER.format(value);
}

/** `1 host`, `2 hosts`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${numberText(count)} ${count === 1 ? noun : plural}`;
}

/** `a, b and c`, or past `most`, `a, b and 5 more`. */
export function listed(items: readonly string[], most = Infinity): string {
  return LIST.format(
    items.length > most + 1 ? [...items.slice(0, most), `${numberText(items.length - most)} more`] : items,
  );
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function labelsText(labels: Readonly<Record<string, unknown>>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ');
}
