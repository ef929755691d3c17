// Builds dist/web: index.html, and assets whose names change with their content.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'esbuild';

const OUT = 'dist/web';

export default async function buildPage() {
  rmSync(OUT, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: { app: 'src/web/main.tsx', icon: 'src/web/icon.svg' },
    loader: { '.svg': 'copy' },
    outdir: `${OUT}/assets`,
    entryNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['es2023', 'chrome120', 'firefox121', 'safari17.4'],
    metafile: true,
    logLevel: 'warning',
  });
  const built = Object.keys(metafile.outputs).map((path) => relative(OUT, path).replaceAll('\\', '/'));
  const page = readFileSync('src/web/index.html', 'utf8').replace(/assets\/\w+\.\w+/g, (plain) =>
    built.find((name) => name.replace(/-\w+\./, '.') === plain),
  );
  writeFileSync(`${OUT}/index.html`, page);
}
