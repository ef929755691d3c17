// Takes today's OpenAPI document as the snapshot. It refuses a breaking change, unless given --breaking.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { breakingChanges } from './breaks.ts';
import { currentDocument, SNAPSHOT } from './document.ts';

const current = currentDocument();
const breaks = existsSync(SNAPSHOT)
  ? breakingChanges(JSON.parse(readFileSync(SNAPSHOT, 'utf8')), current)
  : [];
if (breaks.length > 0 && !process.argv.includes('--breaking')) {
  console.error(
    [...breaks, 'These would break callers. Undo them, or add "-- --breaking" to accept them.'].join('\n'),
  );
  process.exit(1);
}

// A line for each path and each named schema, so that a diff shows which have changed.
const lines = (members: object) =>
  Object.entries(members)
    .map(([name, value]) => `${JSON.stringify(name)}:${JSON.stringify(value)}`)
    .join(',\n');
const { paths, components, ...rest } = current;
const { schemas, ...others } = components;
writeFileSync(
  SNAPSHOT,
  `{${lines(rest)},\n"paths":{\n${lines(paths)}},\n"components":{${lines(others)},\n"schemas":{\n${lines(schemas)}}}}\n`,
);
