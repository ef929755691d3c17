// Builds dist/web: index.html, and assets whose names change with their content.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'esbuild';

const OUT = 'dist/web';

/** Each file's text, by its name in the folder. */
export async function pageFiles() {
  const { outputFiles } = await build({
    entryPoints: { app: 'src/web/main.tsx', icon: 'src/web/icon.svg' },
    loader: { '.svg': 'copy' },
    outdir: `${OUT}/assets`,
    entryNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['es2023', 'chrome120', 'firefox121', 'safari17.4'],
    write: false,
    logLevel: 'warning',
  });
  const assets = Object.fromEntries(
    outputFiles.map(({ path, text }) => [relative(OUT, path).replaceAll('\\', '/'), text]),
  );
  const page = readFileSync('src/web/index.html', 'utf8').replace(/assets\/\w+\.\w+/g, (plain) =>
    Object.keys(assets).find((name) => name.replace(/-\w+\./, '.') === plain),
  );
  return { 'index.html': page, ...assets };
}

export default async function buildPage() {
  const files = await pageFiles();
  rmSync(OUT, { recursive: true, force: true });
  mkdirSync(`${OUT}/assets`, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(`${OUT}/${name}`, text);
}
