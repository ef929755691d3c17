// Builds the one file that a server hands to its hosts. It holds its dependencies, so a host needs only Node.
import { build } from 'esbuild';

export async function agentProgram() {
  const { outputFiles } = await build({
    entryPoints: ['src/host-main.ts'],
    bundle: true,
    minify: true,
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
