import { html, raw } from 'hono/html';
import type { JsonSchema, OpenApiDocument, Operation } from './openapi.ts';
import { type Html, prose, type Row, rowsOf, table, typeOf } from './schema-table.ts';

const STYLE = `
:root { color-scheme: light dark; --ink: #1c2330; --soft: #586174; --paper: #fff; --tint: #f3f5f9; --rule: #dfe3ec; --link: #1f5fc4; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e7ef; --soft: #9ca6b8; --paper: #14171d; --tint: #1e232c; --rule: #303744; --link: #82b1ff; }
}
* { box-sizing: border-box; }
body { margin: 0; display: grid; grid-template-columns: 17rem minmax(0, 58rem); font: 15px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
nav { position: sticky; top: 0; height: 100vh; overflow-y: auto; padding: 1rem 1.5rem 2rem; background: var(--tint); font-size: 14px; }
nav a { display: block; padding: 0.1rem 0; color: var(--soft); }
nav a.group { margin-top: 0.9rem; font-weight: 600; color: var(--ink); }
main { padding: 1rem 3rem 6rem; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
h2 { margin: 3.5rem 0 0; font-size: 1.6rem; }
h3 { margin: 0 0 0.5rem; }
section { margin-top: 1.5rem; padding-top: 1.5rem; border-top: 1px solid var(--rule); }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
p code, td code, li code { padding: 0.05rem 0.25rem; border-radius: 3px; background: var(--tint); }
pre { padding: 0.8rem 1rem; white-space: pre-wrap; overflow-wrap: anywhere; border-radius: 6px; background: var(--tint); }
table { width: 100%; margin: 1rem 0; border-collapse: collapse; table-layout: fixed; font-size: 14px; }
caption { padding-bottom: 0.3rem; text-align: left; font-weight: 600; }
th, td { padding: 0.35rem 1rem 0.35rem 0; border-top: 1px solid var(--rule); text-align: left; vertical-align: top; overflow-wrap: anywhere; }
th, td:nth-child(2) { width: 27%; font-weight: 400; }
td:nth-child(2), small { color: var(--soft); }
.method { padding: 0.15rem 0.45rem; border-radius: 4px; color: #fff; font: 600 12px ui-monospace, monospace; background: #8a5a00; }
.get { background: #1f5fc4; } .post { background: #17713f; } .delete { background: #b3261e; }
@media (max-width: 52rem) { body { display: block; } nav { display: none; } main { padding: 1rem; } }
`;

const CONVENTIONS = [
  'Send `Authorization: Bearer TOKEN` and JSON. An unknown field or parameter is refused.',
  'Times are RFC 3339, `now`, or local with a `timeZone`. A window includes its start and excludes its end.',
  'Durations look like `90m`, `1h30m`, `2d` or `PT90M`; amounts like `8`, `0.5`, `500m` or `64Gi`.',
  'PATCH merges maps, and null removes a key. Lists are paged: pass `next` as `cursor` until it is null.',
  'An error is a `Problem` with a `code`, and a `detail` that says what to do.',
];

interface Entry {
  readonly method: string;
  readonly path: string;
  readonly operation: Operation;
}

function entriesUnder(document: OpenApiDocument, tag: string): Entry[] {
  return Object.entries(document.paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
    )
    .filter(({ operation }) => operation.tags.includes(tag));
}

function curl({ method, path, operation }: Entry): string {
  const example = operation.requestBody?.content['application/json']?.example;
  const address = path.replace(/\{(\w+)\}/, (_, key: string) => `$${key.toUpperCase()}`);
  return [
    `curl ${method === 'get' ? '' : `-X ${method.toUpperCase()} `}"$LEASEHOLD_URL${address}"`,
    '-H "Authorization: Bearer $LEASEHOLD_TOKEN"',
    ...(example === undefined
      ? []
      : ['-H "Content-Type: application/json"', `-d '${JSON.stringify(example)}'`]),
  ].join(' \\\n  ');
}

/** Every field of a reply is there unless its note says otherwise, so none is marked. */
function replyRows(schema: JsonSchema): Row[] {
  return rowsOf(schema).map((row) => ({ ...row, isRequired: false }));
}

function operationSection(entry: Entry): Html {
  const { method, path, operation } = entry;
  const { default: _, ...successes } = operation.responses;
  const content = Object.values(successes)[0]?.content ?? {};
  const reply = content['application/json']?.schema;
  const parameters = operation.parameters
    .filter((parameter) => parameter.in !== 'path')
    .map(({ name, schema, description, required }) => ({
      name,
      schema: { ...schema, description },
      isRequired: required,
    }));
  const answer = `Answers ${Object.keys(successes).join(' or ')} with`;
  return html`<section id="${operation.operationId}">
    <h3>${operation.summary}</h3>
    <div><span class="method ${method}">${method.toUpperCase()}</span> <code>${path}</code></div>
    <p>${prose(operation.description)}</p>
    <pre>${curl(entry)}</pre>
    ${table('Body', rowsOf(operation.requestBody?.content['application/json']?.schema ?? {}))}
    ${table('Parameters and headers', parameters)}
    ${table(answer, replyRows(reply ?? {})) || html`<p>${answer} ${reply ? typeOf(reply) : Object.keys(content)}.</p>`}
  </section>`;
}

function navigation(document: OpenApiDocument): Html {
  const groups = document.tags.map(({ name }) => [
    html`<a class="group" href="#${name.toLowerCase()}">${name}</a>`,
    entriesUnder(document, name).map(
      ({ operation }) => html`<a href="#${operation.operationId}">${operation.summary}</a>`,
    ),
  ]);
  return html`<nav>${groups}<a class="group" href="#objects">Objects</a></nav>`;
}

/** Renders the API reference as one page, with no script and nothing to fetch. */
export function referencePage(document: OpenApiDocument): Html {
  const { title, version, description } = document.info;
  const groups = document.tags.map(
    (tag) => html`<h2 id="${tag.name.toLowerCase()}">${tag.name}</h2>
      <p>${prose(tag.description)}</p>
      ${entriesUnder(document, tag.name).map(operationSection)}`,
  );
  const objects = Object.entries(document.components.schemas).map(
    ([name, schema]) =>
      html`<section id="${name}"><h3>${name}</h3>${table('Fields', replyRows(schema))}</section>`,
  );
  return html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <link rel="icon" href="data:,">
    <style>${raw(STYLE)}</style>
  </head>
  <body>
    ${navigation(document)}
    <main>
      <h1>${title} <small>${version}</small></h1>
      <p>${description} For tools, there is <a href="openapi.json">openapi.json</a>.</p>
      <ul>${CONVENTIONS.map((line) => html`<li>${prose(line)}</li>`)}</ul>
      ${groups}
      <h2 id="objects">Objects</h2>
      ${objects}
    </main>
  </body>
</html>`;
}
