import type { Context, Hono } from 'hono';
import type { z } from 'zod';
import { BOUNDS } from '../../model/bounds.ts';
import { type Cause, invalid, Refusal } from '../../model/refusal.ts';

const MOST_ERRORS = 20;
const ERRORS_IN_DETAIL = 3;
const LONGEST_ECHO = 400;

interface FieldError {
  readonly path: string;
  readonly message: string;
}

const NOUNS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** Returns a message for a fault for which the schema has none of its own. */
function issueMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `expected one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_big') return `it may be at most ${issue.maximum}`;
  if (issue.code === 'too_small') return `it must be at least ${issue.minimum}`;
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    return known.length > 0
      ? `it is unknown; use ${known.join(', ')}`
      : 'it is unknown; this call takes none';
  }
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'it is required' : `expected ${NOUNS[issue.expected] ?? issue.expected}`;
}

/**
 * Cuts the middle out of a long message. A message quotes its input first and gives the remedy last, so both
 * ends matter.
 */
function shortened(text: string): string {
  if (text.length <= LONGEST_ECHO) return text.toWellFormed();
  return `${text.slice(0, LONGEST_ECHO / 2)}…${text.slice(-LONGEST_ECHO / 2)}`.toWellFormed();
}

function errorsOf(issue: z.core.$ZodIssue, whole: string): FieldError[] {
  const paths =
    issue.code === 'unrecognized_keys'
      ? issue.keys.slice(0, MOST_ERRORS).map((key) => [...issue.path, key])
      : [issue.path];
  return paths.map((path) => ({
    path: shortened(path.join('.') || whole),
    message: shortened(issue.message),
  }));
}

/** Reads a request's `body` or `query`, or refuses it with every field that is at fault. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, whole: 'body' | 'query'): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Custom messages slow zod down, so only a request that failed is parsed again with them.
  const { issues } = schema.safeParse(value, { error: issueMessage }).error ?? result.error;
  const errors = issues
    .slice(0, MOST_ERRORS)
    .flatMap((issue) => errorsOf(issue, whole))
    .slice(0, MOST_ERRORS);
  const lines = errors.slice(0, ERRORS_IN_DETAIL).map(({ path, message }) => `${path}: ${message}`);
  if (errors.length > ERRORS_IN_DETAIL) lines.push('There are more in "errors"');
  throw new Refusal('invalid-request', lines.join('. '), {
    errors,
    cause: { kind: 'malformed' } satisfies Cause,
  });
}

/** These parameters are lists separated by commas, so giving one twice joins its values. */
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

/** Returns a URL's path, still percent-encoded, so that it is safe to log and to quote. */
export function sentPath(url: string): string {
  return /^\w+:\/\/[^/]*([^?]*)/.exec(url)?.[1] ?? '';
}

/** Returns the site's public URL or, if it has none, the origin that this request used. */
export function siteUrl(url: string, publicUrl: string | undefined): string {
  return publicUrl ?? new URL(url).origin;
}

/** Checks a URL's encoding and reads its query. A parameter with an empty value counts as left out. */
export function readUrl<T>(url: string, schema: z.ZodType<T>): T {
  const mark = url.indexOf('?');
  decoded(sentPath(url), 'path');
  return validate(schema, mark < 0 ? {} : parametersOf(url.slice(mark + 1)), 'query');
}

export const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

export interface Body<T> {
  /** The body as it was sent. */
  readonly json: unknown;
  /** The body as the schema reads it. */
  readonly value: T;
}

function checkSize(bytes: number): void {
  if (bytes <= BOUNDS.bodyBytes) return;
  throw new Refusal(
    'too-large',
    `A body has at most ${BOUNDS.bodyBytes} bytes (bodyBytes); split the request`,
  );
}

/** Reads a body that did not state its length, and stops as soon as it is too long. */
async function countedBytes(c: Context): Promise<ArrayBuffer> {
  const stream: ReadableStream<Uint8Array<ArrayBuffer>> | null = c.req.raw.body;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let bytes = 0;
  // Cancelling would close the connection before the refusal is sent.
  for await (const chunk of stream?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    checkSize(bytes);
    c.get('quota').countBody(chunk.length);
    chunks.push(chunk);
  }
  return new Blob(chunks).arrayBuffer();
}

async function bodyText(c: Context): Promise<string> {
  const length = c.req.header('content-length');
  if (length !== undefined) {
    checkSize(Number(length));
    c.get('quota').countBody(Number(length));
  }
  try {
    return UTF8.decode(await (length === undefined ? countedBytes(c) : c.req.arrayBuffer()));
  } catch (error) {
    throw error instanceof Refusal
      ? error
      : invalid('body', 'it is cut short or not UTF-8; send JSON in UTF-8');
  }
}

function parseJson(text: string, contentType: string | undefined): unknown {
  if (contentType !== undefined && !JSON_TYPE.test(contentType)) {
    throw invalid('body', 'it is not marked as JSON; send the header "Content-Type: application/json"');
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalid('body', `it is not JSON: ${(error as Error).message.toWellFormed()}`);
  }
}

/** PostgreSQL can store neither NUL nor half a surrogate pair. */
function checkStorable(value: unknown, path: readonly string[]): void {
  if (typeof value === 'string' && (value.includes('\0') || !value.isWellFormed())) {
    throw invalid(path.join('.').toWellFormed(), 'it holds NUL or ill-formed Unicode; remove that character');
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    checkStorable(key, [...path, key]);
    checkStorable(inner, [...path, key]);
  }
}

/** Reads a JSON body. If it `isOptional`, a missing body counts as `{}`. */
export async function readBody<T>(c: Context, schema: z.ZodType<T>, isOptional: boolean): Promise<Body<T>> {
  const text = await bodyText(c);
  if (text === '' && !isOptional) throw invalid('body', 'it is missing; send a JSON object');
  const json = text === '' ? {} : parseJson(text, c.req.header('content-type'));
  const value = validate(schema, json, 'body');
  // In valid UTF-8 and JSON, only a `\u` escape can spell text that cannot be stored. The schema has already
  // bounded the depth.
  if (text.includes('\\u')) checkStorable(json, []);
  return { json, value };
}

/** Returns the methods for which an app has a route at a path. */
export function allowedMethods(app: Hono, path: string): string[] {
  return ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].filter((method) =>
    app.router.match(method, path)[0].some(([[, route]]) => route.method === method),
  );
}
