// Builds dist/: the command, sshd's key command, the page, the hosts' program, the client library and its declarations.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { agentProgram } from './build-agent.mjs';
import buildPage from './build-page.mjs';

rmSync('dist', { recursive: true, force: true });

const shared = {
  bundle: true,
  format: 'esm',
  packages: 'external',
  target: 'node20.19',
  outdir: 'dist',
  logLevel: 'warning',
};

await Promise.all([
  // Split, so that a client command does not load the server.
  build({ ...shared, platform: 'node', splitting: true, entryPoints: { main: 'src/main.ts' } }),
  build({ ...shared, platform: 'node', entryPoints: { keys: 'src/drivers/agent/access/keys-main.ts' } }),
  build({ ...shared, platform: 'neutral', entryPoints: { client: 'src/client/index.ts' } }),
  buildPage(),
]);

writeFileSync('dist/web/agent.mjs', await agentProgram());

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'scripts/tsconfig.client.json'], {
  stdio: 'inherit',
});
