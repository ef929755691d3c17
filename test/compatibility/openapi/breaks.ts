import type { OpenApiDocument, Operation } from '../../../src/api/reference/openapi.ts';
import { SchemaDiff } from './schemas.ts';

type Content = Operation['responses'][string]['content'];

function inContent(at: string, was: Content = {}, is: Content = {}, diff: SchemaDiff) {
  return Object.entries(was).flatMap(([type, { schema }]) =>
    is[type] ? diff.breaks(at, schema, is[type].schema) : [`${at} as ${type} is gone`],
  );
}

function inParameters(was: Operation, is: Operation, diff: SchemaDiff) {
  const byName = ({ parameters }: Operation) =>
    new Map(parameters.map((one) => [`${one.in} ${one.name}`, one]));
  const [old, now] = [byName(was), byName(is)];
  return [
    ...[...old].flatMap(([at, { schema }]) =>
      now.has(at) ? diff.breaks(at, schema, now.get(at)!.schema) : [`${at} is gone`],
    ),
    ...[...now].flatMap(([at, { required }]) =>
      required && !old.get(at)?.required ? [`${at} is now required`] : [],
    ),
  ];
}

function inOperation(was: Operation, is: Operation, requests: SchemaDiff, replies: SchemaDiff) {
  return [
    ...(was.operationId === is.operationId ? [] : [`operationId ${was.operationId} is gone`]),
    ...inParameters(was, is, requests),
    ...(is.requestBody?.required && !was.requestBody?.required ? ['body is now required'] : []),
    ...inContent('body', was.requestBody?.content, is.requestBody?.content, requests),
    ...Object.entries(was.responses).flatMap(([status, { content }]) =>
      is.responses[status]
        ? inContent(`reply ${status}`, content, is.responses[status].content, replies)
        : [`reply ${status} is gone`],
    ),
  ];
}

/** What would break a program that was written against `was`. Additions break none. */
export function breakingChanges(was: OpenApiDocument, is: OpenApiDocument): string[] {
  const named = [was.components.schemas, is.components.schemas] as const;
  const [requests, replies] = [new SchemaDiff('request', ...named), new SchemaDiff('reply', ...named)];
  return Object.entries(was.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, operation]) => {
      const now = is.paths[path]?.[method];
      const found = now ? inOperation(operation, now, requests, replies) : ['the route is gone'];
      return found.map((change) => `${method.toUpperCase()} ${path}: ${change}`);
    }),
  );
}
