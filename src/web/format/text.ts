// Formats numbers, lists and names in English.
import type { Me } from '../../client/index.ts';

const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const LIST = new Intl.ListFormat('en-GB');

/** Formats a number: `1,523`. */
export function numberText(value: number): string {
  return NUMBER.format(value);
}

/** Formats a count with its noun: `1 host`, `2 hosts`. */
export function countText(count: number, noun: string, plural = `${noun}s`): string {
  return `${numberText(count)} ${count === 1 ? noun : plural}`;
}

/** Formats a list: `a, b and c`. A list that is longer than `most` is shortened: `a, b and 5 more`. */
export function listText(items: readonly string[], most = Infinity): string {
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

/** Formats named counts: `3 up, 1 down`. Counts of 0 are left out. */
export function countsText(counts: Readonly<Record<string, number>>): string {
  const given = Object.entries(counts).filter(([, count]) => count > 0);
  return given.map(([words, count]) => `${numberText(count)} ${words}`).join(', ') || 'None';
}

/** Returns the name of the signed-in person, or of the token if it belongs to nobody. */
export function displayName({ user, actor }: Me): string {
  return user ?? actor.replace(/^token:/, '');
}

/** Describes roles: `an administrator and a lead of vision`. It returns '' for someone with no role. */
export function rolesText({ admin, projects }: Pick<Me, 'admin' | 'projects'>): string {
  const roles = Object.entries(projects).map(([project, role]) => `a ${role} of ${project}`);
  return listText(admin ? ['an administrator', ...roles] : roles);
}
