// An application credential may carry access rules, which list the calls that it can make. Keystone leaves it
// to each service to enforce them.
import { z } from 'zod';
import { Refusal } from '../../model/refusal.ts';

/** Keystone hides a token that has access rules from a service that does not send this header. */
export const ACCESS_RULES_SUPPORT = { 'openstack-identity-access-rules': '1' };

/** The type that Blazar's API has in Keystone's catalog. */
const SERVICE = 'reservation';
const WILDCARD = /(\*\*|\*|\{[^}]*\})/;

export const accessRules = z.array(z.object({ service: z.string(), method: z.string(), path: z.string() }));

export type AccessRules = z.output<typeof accessRules>;

/**
 * Whether a path fits a rule's pattern, in which `*` and `{name}` stand for one segment and `**` for anything.
 * Any user can write a pattern, so it is not made a regular expression, which could take exponential time.
 */
export function fitsPattern(path: string, pattern: string): boolean {
  // `reached[n]` says whether the pattern so far can match the first n characters.
  let reached = Array.from({ length: path.length + 1 }, (_, length) => length === 0);
  for (const [index, part] of pattern.split(WILDCARD).entries()) {
    const next: boolean[] = [];
    for (let end = 0; end <= path.length; end += 1) {
      const start = end - part.length;
      if (index % 2 === 0) next.push(reached[start] === true && path.startsWith(part, start));
      else if (part === '**') next.push(reached[end] === true || next[end - 1] === true);
      else next.push(path[end - 1] !== '/' && (reached[end - 1] === true || next[end - 1] === true));
    }
    reached = next;
  }
  return reached[path.length] === true;
}

/** Refuses a call that no rule allows. A rule written for Blazar may leave `/reservation` out of its path. */
export function requireAllowed(rules: AccessRules, { method, path }: { method: string; path: string }): void {
  const paths = [path, path.replace(/^\/reservation/, '')];
  const isAllowed = rules.some(
    (rule) =>
      rule.service === SERVICE &&
      rule.method === method &&
      paths.some((each) => fitsPattern(each, rule.path)),
  );
  if (isAllowed) return;
  throw new Refusal(
    'forbidden',
    `The access rules of this application credential do not allow ${method} ${path}; make one with a rule for it, whose service is "${SERVICE}"`,
  );
}
