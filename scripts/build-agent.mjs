// Builds the one file that a server hands to its hosts. It holds its dependencies, so a host needs only Node.
import { build } from 'esbuild';

/**
 * Leaves out the detector of old text encodings, whose tables would be most of the file's compressed size.
 * An import on a host then refuses such a file, and asks for UTF-8.
 */
const withoutDetector = {
  name: 'without-detector',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^jschardet$/ }, ({ path }) => ({ path, namespace: 'left-out' }));
    onLoad({ filter: /./, namespace: 'left-out' }, () => ({
      contents: 'export const chardet = { detect: () => ({ encoding: null }) };',
    }));
  },
};

export async function agentProgram() {
  const { outputFiles } = await build({
    entryPoints: ['src/host-main.ts'],
    bundle: true,
    minify: true,
    plugins: [withoutDetector],
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    // Dependencies that are written as CommonJS call `require` for Node's own modules.
    banner: {
      js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
    },
    write: false,
    logLevel: 'warning',
  });
  return outputFiles[0].text;
}
