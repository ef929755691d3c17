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
  console.log('Installing dependencies…');
  const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund';
  process.exitCode = spawnSync(command, { shell: true, stdio: 'inherit' }).status ?? 1;
}
