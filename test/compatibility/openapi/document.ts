import { openApiDocument } from '../../../src/api/reference/openapi.ts';
import { ROUTE_GROUPS } from '../../../src/api/routes/index.ts';

export const SNAPSHOT = new URL('../fixtures/openapi.json', import.meta.url);

/** The document as it is served. */
export function currentDocument() {
  return JSON.parse(JSON.stringify(openApiDocument(ROUTE_GROUPS, 'snapshot')));
}
