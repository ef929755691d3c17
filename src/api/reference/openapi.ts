import { z } from 'zod';
import { problemSchema } from '../../model/wire/problem.ts';
import { methodAndPath, type RouteDescription, type RouteGroup } from '../http/route.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

interface Parameter {
  readonly name: string;
  readonly in: 'path' | 'query' | 'header';
  readonly required: boolean;
  readonly description?: string | undefined;
  readonly explode?: boolean;
  readonly schema: JsonSchema;
}

type Content = Readonly<Record<string, { readonly schema: JsonSchema; readonly example?: unknown }>>;

export interface Operation {
  readonly operationId: string;
  readonly tags: readonly string[];
  readonly summary: string;
  readonly description: string | undefined;
  readonly parameters: readonly Parameter[];
  readonly requestBody: { readonly required: boolean; readonly content: Content } | undefined;
  readonly responses: Readonly<Record<string, { readonly description: string; readonly content: Content }>>;
}

export interface OpenApiDocument {
  readonly openapi: string;
  readonly info: { readonly title: string; readonly version: string; readonly description: string };
  readonly tags: readonly { readonly name: string; readonly description: string }[];
  readonly security: readonly object[];
  readonly paths: Readonly<Record<string, Readonly<Record<string, Operation>>>>;
  readonly components: {
    readonly schemas: Readonly<Record<string, JsonSchema>>;
    readonly securitySchemes: object;
  };
}

/** Converts schemas, and gathers the named ones that they refer to. */
class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  convert(schema: z.ZodType): JsonSchema {
    // The schema is wrapped in an object, so that a named schema becomes a reference even when it is the
    // whole reply.
    const local = z.toJSONSchema(z.object({ schema }), { io: 'input', unrepresentable: 'any' });
    const { properties, $defs } = JSON.parse(
      JSON.stringify(local).replaceAll('#/$defs/', '#/components/schemas/'),
    );
    Object.assign(this.schemas, $defs);
    return properties.schema;
  }
}

function header(name: string, description: string): Parameter {
  return { name, in: 'header', required: false, description, schema: { type: 'string' } };
}

function parametersOf(route: RouteDescription, components: Components): Parameter[] {
  const { method, path } = methodAndPath(route);
  const keys = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => name as string);
  const parameters: Parameter[] = keys.map((name) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const query = route.query ? components.convert(route.query) : {};
  for (const [name, { description, ...schema }] of Object.entries(query.properties ?? {}) as [
    string,
    JsonSchema,
  ][]) {
    const required = query.required?.includes(name) ?? false;
    parameters.push({ name, in: 'query', required, description, explode: false, schema });
  }
  if (method !== 'GET') parameters.push(header('Idempotency-Key', 'A retry with the same key counts once.'));
  if (method !== 'GET' && keys.length > 0)
    parameters.push(header('If-Match', 'Refuses unless the object is at this `ETag`.'));
  if (route.streams) parameters.push(header('Last-Event-ID', 'Where a stream continues.'));
  return parameters;
}

function operationOf(route: RouteDescription, tag: string, components: Components): Operation {
  const content: Content = {
    [route.mediaType ?? 'application/json']: { schema: components.convert(route.reply) },
    ...(route.hasCsv && { 'text/csv': { schema: { type: 'string' } } }),
    ...(route.streams && { 'text/event-stream': { schema: { type: 'string' } } }),
  };
  const successes = (route.statuses ?? [200]).map((status) => [
    status,
    { description: status === 201 ? 'Created' : 'OK', content },
  ]);
  const problem = { 'application/problem+json': { schema: components.convert(problemSchema) } };
  return {
    operationId: route.id,
    tags: [tag],
    summary: route.summary,
    description: route.description,
    parameters: parametersOf(route, components),
    requestBody: route.body && {
      required: !route.isBodyOptional,
      content: { 'application/json': { schema: components.convert(route.body), example: route.example } },
    },
    responses: { ...Object.fromEntries(successes), default: { description: 'Refused', content: problem } },
  };
}

/** Describes the routes with the schemas that check their requests. */
export function openApiDocument(groups: readonly RouteGroup[], version: string): OpenApiDocument {
  const components = new Components();
  const paths: Record<string, Record<string, Operation>> = {};
  for (const { name, routes } of groups) {
    for (const route of routes) {
      const { method, path } = methodAndPath(route);
      paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route, name, components) };
    }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Leasehold API',
      version,
      description:
        'Book compute capacity for a future window. Until it opens, the capacity runs preemptible jobs, and it is handed back in time.',
    },
    tags: groups.map(({ name, description }) => ({ name, description })),
    security: [{ token: [] }],
    paths,
    components: {
      schemas: components.schemas,
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
