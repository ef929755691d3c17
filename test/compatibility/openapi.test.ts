import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { z } from 'zod';
import type { Route, RouteDescription } from '../../src/api/http/route.ts';
import { openApiDocument } from '../../src/api/reference/openapi.ts';
import { breakingChanges } from './openapi/breaks.ts';
import { currentDocument, SNAPSHOT } from './openapi/document.ts';

it('the API still keeps all that its snapshot promised', () => {
  expect(breakingChanges(JSON.parse(readFileSync(SNAPSHOT, 'utf8')), currentDocument())).toEqual([]);
});

const documentOf = (fields: Partial<RouteDescription>) =>
  openApiDocument(
    [
      {
        name: '',
        description: '',
        routes: [{ id: 'a', at: 'POST /a', summary: '', reply: z.object({}), ...fields } as Route],
      },
    ],
    '',
  );

const [text, whole] = [z.string(), z.int()];
const query = (shape) => ({ query: z.strictObject(shape) });
const body = (shape) => ({ body: z.strictObject({ items: z.array(z.strictObject(shape)) }) });
const reply = (shape) => ({ reply: z.object({ lease: z.object(shape).meta({ id: 'Lease' }).nullable() }) });
const either = (shape) => ({ reply: z.union([z.object({ b: whole }), z.object(shape)]) });
const events = (...kinds) => ({
  reply: z.union(kinds.map(([types, data]) => z.object({ type: z.enum(types), data }))),
});

it.each([
  ['a removed route', {}, { at: 'POST /b' }, 'the route is gone'],
  ['a renamed operation', {}, { id: 'b' }, 'operationId a is gone'],
  ['a removed status', { statuses: [200, 201] }, {}, 'reply 201 is gone'],
  ['a removed media type', { hasCsv: true }, {}, 'reply 200 as text/csv is gone'],
  ['a removed parameter', query({ a: text }), {}, 'query a is gone'],
  ['a new required parameter', {}, query({ a: text }), 'query a is now required'],
  ['a narrowed parameter', query({ a: text }), query({ a: text.max(9) }), 'query a now has maxLength 9'],
  ['a body that is now needed', { ...body({}), isBodyOptional: true }, body({}), 'body is now required'],
  ['a removed field', body({ a: text }), body({}), 'body.items[].a is gone'],
  ['a field that is now needed', body({ a: text.optional() }), body({ a: text }), 'a is now required'],
  ['a removed value', body({ a: z.enum(['x', 'y']) }), body({ a: z.enum(['x']) }), 'a no longer takes y'],
  ['text that becomes a choice', body({ a: text }), body({ a: z.literal('x') }), 'a now takes only x'],
  ['a narrowed type', body({ a: text.or(whole) }), body({ a: text }), 'a no longer takes integer'],
  ['a fraction that must be whole', body({ a: z.number() }), body({ a: whole }), 'a no longer takes number'],
  ['a null that is refused', body({ a: text.nullable() }), body({ a: text }), 'a no longer takes null'],
  ['a raised minimum', body({ a: whole.min(0) }), body({ a: whole.min(1) }), 'a now has minimum 1'],
  ['a new pattern', body({ a: text }), body({ a: text.regex(/x/) }), 'a now has pattern "x"'],
  [
    'a narrowed map',
    body({ a: z.record(text, text) }),
    body({ a: z.record(text, whole) }),
    'a.* no longer takes string',
  ],
  ['a removed reply field', reply({ a: text }), reply({}), 'reply 200.lease.a is gone'],
  ['an optional reply field', reply({ a: text }), reply({ a: text.optional() }), 'a is now optional'],
  ['a nullable reply field', reply({ a: text }), reply({ a: text.nullable() }), 'a may now be null'],
  ['a reply of another type', reply({ a: whole }), reply({ a: z.number() }), 'a may now be number'],
  [
    'new data for an old event',
    events([['x'], text]),
    events([['x'], text], [['x', 'y'], whole]),
    'data may now',
  ],
  ['a change in one form of a reply', either({ a: text }), either({ a: text.nullable() }), 'reply 200.'],
])('%s breaks callers', (_, was, is, change) => {
  expect(breakingChanges(documentOf(was), documentOf(is))).toEqual([expect.stringContaining(change)]);
});

it.each([
  ['a new status', {}, { statuses: [200, 201] }],
  ['a new optional parameter', {}, query({ a: text.optional() })],
  ['a new optional field', body({}), body({ a: text.optional() })],
  ['a field that is no longer needed', body({ a: text }), body({ a: text.optional() })],
  ['a new value', body({ a: z.enum(['x']) }), body({ a: z.enum(['x', 'y']) })],
  ['a wider type and bound', body({ a: whole.max(1) }), body({ a: z.number().max(2).or(text) })],
  ['a new reply field', reply({}), reply({ a: text })],
  ['a new value in a reply', reply({ a: z.enum(['x']) }), reply({ a: z.enum(['x', 'y']) })],
  ['a new event with its own data', events([['x'], text]), events([['x'], text], [['y'], whole])],
  ['a reply that promises more', reply({ a: text.nullish() }), reply({ a: text.describe('Reworded.') })],
])('%s breaks nobody', (_, was, is) => {
  expect(breakingChanges(documentOf(was), documentOf(is))).toEqual([]);
});
