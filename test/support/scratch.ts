import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ServerProcess } from './processes.ts';

/** An empty folder that is removed after the test. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Kills the server after the test, if it still runs. */
export async function forThisTest(starting: Promise<ServerProcess>): Promise<ServerProcess> {
  const server = await starting;
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  return server;
}
