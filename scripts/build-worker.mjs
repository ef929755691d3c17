// Gathers what a Node server reads from disk into one module, which wrangler bundles with the Worker.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { agentProgram } from './build-agent.mjs';
import { pageFiles } from './build-page.mjs';

const OUT = '.wrangler/files.json';

const page = { ...(await pageFiles()), 'agent.mjs': await agentProgram() };
const migrations = readMigrationFiles({ migrationsFolder: 'drizzle' });

// `wrangler dev` starts one build while it still bundles another's output, so the file is replaced whole.
mkdirSync('.wrangler', { recursive: true });
writeFileSync(`${OUT}.${process.pid}`, JSON.stringify({ migrations, page }));
renameSync(`${OUT}.${process.pid}`, OUT);
