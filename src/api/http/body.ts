import type { Context } from 'hono';
import type { z } from 'zod';
import { BOUNDS } from '../../model/bounds.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { validate } from './validate.ts';

export const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

export interface Body<T> {
  /** As it was sent. */
  readonly json: unknown;
  /** As the schema reads it. */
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
    c.get('ticket').holdBody(chunk.length);
    chunks.push(chunk);
  }
  return new Blob(chunks).arrayBuffer();
}

async function textOf(c: Context): Promise<string> {
  const length = c.req.header('content-length');
  if (length !== undefined) {
    checkSize(Number(length));
    c.get('ticket').holdBody(Number(length));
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

/** Reads a JSON body. Where it `isOptional`, none counts as `{}`. */
export async function readBody<T>(c: Context, schema: z.ZodType<T>, isOptional: boolean): Promise<Body<T>> {
  const text = await textOf(c);
  if (text === '' && !isOptional) throw invalid('body', 'it is missing; send a JSON object');
  const json = text === '' ? {} : parseJson(text, c.req.header('content-type'));
  const value = validate(schema, json, 'body');
  // In valid UTF-8 and JSON only an escape can spell such text, and the schema has bounded the depth.
  if (text.includes('\\u')) checkStorable(json, []);
  return { json, value };
}
