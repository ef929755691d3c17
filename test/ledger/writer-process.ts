import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const SCRIPT = fileURLToPath(new URL('write-until-killed.ts', import.meta.url));

/** Starts a process that writes without pause, and resolves once it is under way. */
export async function startWriter(dataDir: string) {
  const child = spawn(process.execPath, ['--import', 'tsx', SCRIPT, dataDir], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const acknowledged: string[] = [];
  const kill = async () => {
    child.kill('SIGKILL');
    await closed;
    return acknowledged;
  };
  onTestFinished(kill);
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (name) => acknowledged.push(name) === 100 && resolve(null));
    closed.then(() => reject(new Error('The writer stopped by itself')));
  });
  return { pid: child.pid, kill };
}
