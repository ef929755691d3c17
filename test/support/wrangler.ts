import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './ports.ts';
import { ADMIN_TOKEN, launch, ROOT, run } from './processes.ts';

const WRANGLER = [process.execPath, `${ROOT}node_modules/wrangler/bin/wrangler.js`];
const KEPT_CHARACTERS = 100_000;

/** Wrangler asks nothing of Cloudflare, and sees no login of whoever runs the tests. */
function offlineIn(folder: string) {
  const env = {
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_SEND_ERROR_REPORTS: 'false',
    WRANGLER_HIDE_BANNER: 'true',
    CLOUDFLARE_CF_FETCH_ENABLED: 'false',
    XDG_CONFIG_HOME: folder,
    NO_COLOR: '1',
  };
  return { cwd: ROOT, env };
}

export function runWrangler(folder: string, ...args: string[]) {
  return run([...WRANGLER, ...args], offlineIn(folder));
}

/** `wrangler dev` on loopback. Its Durable Object does not exist until a request or the cron trigger reaches it. */
export async function startWorker(variables: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-worker-'));
  const secrets = Object.entries({ LEASEHOLD_ADMIN_TOKEN: ADMIN_TOKEN, ...variables });
  writeFileSync(join(folder, 'secrets'), secrets.map(([name, value]) => `${name}=${value}\n`).join(''));
  const [port, inspectorPort] = await Promise.all([freePort(), freePort()]);
  const flags = [
    ...['--ip', '127.0.0.1', '--port', `${port}`],
    ...['--inspector-ip', '127.0.0.1', '--inspector-port', `${inspectorPort}`],
    ...['--env-file', join(folder, 'secrets'), '--persist-to', folder],
    ...['--local', '--test-scheduled'],
  ];
  const child = launch([...WRANGLER, 'dev', ...flags], offlineIn(folder));
  const exited = once(child, 'close').finally(() => rmSync(folder, { recursive: true, force: true }));
  let output = '';
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        output = (output + text).slice(-KEPT_CHARACTERS);
        if (String(text).includes('Ready on')) resolve();
      });
    }
    exited.then(() => reject(new Error(`wrangler dev exited:\n${output}`)));
  });
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    inspectorUrl: `ws://127.0.0.1:${inspectorPort}/ws`,
    output: () => output,
    fireCron: () => fetch(`${url}/__scheduled`),
    async stop() {
      child.kill('SIGTERM');
      await exited;
    },
  };
}

export type Worker = Awaited<ReturnType<typeof startWorker>>;
