import type { z } from 'zod';
import { invalid } from '../../model/refusal.ts';
import { validate } from './validate.ts';

/** Parameters that are lists separated by commas, so that giving one twice means the same. */
const LISTS = new Set(['status', 'type', 'where']);

function decoded(text: string, path: string): string {
  try {
    const plain = decodeURIComponent(text);
    if (!plain.includes('\0')) return plain;
  } catch {
    throw invalid(path, 'it holds a stray % or ill-formed Unicode; percent-encode it as UTF-8');
  }
  throw invalid(path, 'it holds NUL; remove that character');
}

function parametersOf(queryString: string): Record<string, string | undefined> {
  const parameters = new Map<string, string | undefined>();
  for (const pair of queryString.replaceAll('+', ' ').split('&').filter(Boolean)) {
    const [rawName = '', ...rawValue] = pair.split('=');
    const name = decoded(rawName, 'query');
    const values = [parameters.get(name), decoded(rawValue.join('='), name)].filter(Boolean);
    if (values.length > 1 && !LISTS.has(name)) throw invalid(name, 'it is given twice; keep one');
    parameters.set(name, values.join(',') || undefined);
  }
  return Object.fromEntries(parameters);
}

/** A URL's path, still percent-encoded, so that it is safe to log and to quote. */
export function sentPath(url: string): string {
  return /^\w+:\/\/[^/]*([^?]*)/.exec(url)?.[1] ?? '';
}

/** Where others reach the site: its public URL, or else where this request did. */
export function siteUrl(url: string, publicUrl: string | undefined): string {
  return publicUrl ?? new URL(url).origin;
}

/** Checks a URL's encoding and reads its query. A parameter with an empty value counts as left out. */
export function readUrl<T>(url: string, schema: z.ZodType<T>): T {
  const mark = url.indexOf('?');
  decoded(sentPath(url), 'path');
  return validate(schema, mark < 0 ? {} : parametersOf(url.slice(mark + 1)), 'query');
}
