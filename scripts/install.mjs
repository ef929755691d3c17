// Installs the locked dependencies unless they are there, so that one command is enough on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const { packages } = readJson('package-lock.json');

function isInstalled(name) {
  const folder = `node_modules/${name}`;
  const manifest = `${folder}/package.json`;
  return existsSync(manifest) && readJson(manifest).version === packages[folder].version;
}

if (!Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies }).every(isInstalled)) {
  console.error('Installing dependencies…');
  // This may run within `npm pack` or `npm install --global`: undo their settings, and keep out of their output.
  const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --dry-run=false';
  process.exitCode = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1;
}
