import { html } from 'hono/html';
import type { JsonSchema } from './openapi.ts';

export type Html = ReturnType<typeof html>;

export interface Row {
  readonly name: string;
  readonly schema: JsonSchema;
  readonly isRequired: boolean;
}

/** Renders text in which backticks mark code. */
export function prose(text = ''): Html {
  return html`${text.split('`').map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

function subschema(schema: unknown): JsonSchema | undefined {
  return typeof schema === 'object' && schema !== null ? (schema as JsonSchema) : undefined;
}

function either(types: readonly (Html | string)[]): Html {
  return html`${types.map((type, index) => (index === 0 ? type : html` | ${type}`))}`;
}

export function typeOf(schema: JsonSchema): Html {
  const named = schema.$ref?.split('/').at(-1);
  if (named) return html`<a href="#${named}">${named}</a>`;
  if (schema.anyOf) return either(schema.anyOf.map(typeOf));
  if (schema.enum) return either(schema.enum.map((value) => html`<code>${value}</code>`));
  const items = subschema(schema.items);
  if (items) return html`list of ${typeOf(items)}`;
  const values = subschema(schema.additionalProperties);
  if (values?.type ?? values?.anyOf) return html`map of ${typeOf(values)}`;
  return schema.format ? html`${schema.format}` : either([schema.type ?? 'any'].flat());
}

/** Returns a row for each field of an object. The fields of unnamed objects inside it get dotted names. */
export function rowsOf(schema: JsonSchema, prefix = ''): Row[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    const inner = subschema(property) ?? {};
    const items = subschema(inner.items);
    return [
      { name: prefix + name, schema: inner, isRequired: schema.required?.includes(name) ?? false },
      ...(items ? rowsOf(items, `${prefix}${name}[].`) : rowsOf(inner, `${prefix}${name}.`)),
    ];
  });
}

function noteOn(schema: JsonSchema): Html {
  const { description, examples } = { ...schema.anyOf?.[0], ...schema };
  const example = examples?.[0] === undefined ? '' : html` Like <code>${JSON.stringify(examples[0])}</code>.`;
  return html`${prose(description)}${example}${schema.default === undefined ? '' : ` Default ${schema.default}.`}`;
}

export function table(caption: string, rows: readonly Row[]): Html | '' {
  if (rows.length === 0) return '';
  const lines = rows.map(
    ({ name, schema, isRequired }) => html`<tr>
      <th scope="row"><code>${name}</code>${isRequired ? html` <small>required</small>` : ''}</th>
      <td>${typeOf(schema)}</td>
      <td>${noteOn(schema)}</td>
    </tr>`,
  );
  return html`<table><caption>${caption}</caption>${lines}</table>`;
}
