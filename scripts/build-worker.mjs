// Gathers what a Node server reads from disk into one module, which wrangler bundles with the Worker.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import buildPage from './build-page.mjs';

await buildPage();
const names = ['index.html', ...readdirSync('dist/web/assets').map((name) => `assets/${name}`)];
const page = Object.fromEntries(names.map((name) => [name, readFileSync(`dist/web/${name}`, 'utf8')]));
const migrations = readMigrationFiles({ migrationsFolder: 'drizzle' });

mkdirSync('.wrangler', { recursive: true });
writeFileSync('.wrangler/files.json', JSON.stringify({ migrations, page }));
