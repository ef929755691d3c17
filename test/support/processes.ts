import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** The built command, as a user runs it. */
export const LEASEHOLD = [process.execPath, `${ROOT}dist/main.js`];
export const ADMIN_TOKEN = 'an-administrator-token-for-tests';

const LINES_KEPT = 200;

interface Launch {
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** Whoever runs the tests may have a real server or database in their environment: keep it out. */
export function launch([program, ...args]: string[], { env, cwd }: Launch) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(LEASEHOLD_|DATABASE_URL|XDG_)/.test(name),
  );
  return spawn(program!, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
}

/** Runs a command to its end. */
export async function run(command: string[], options: Launch = {}) {
  const child = launch(command, options);
  const [out, err, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, out, err };
}

/** Starts a server that logs JSON, and resolves once it has logged `Listening` with its `url`. */
export async function startProcess(command: string[], options: Launch = {}) {
  const child = launch(command, options);
  const exited = Promise.all([text(child.stderr), once(child, 'close')]);
  const lines = createInterface({ input: child.stdout });
  const log: string[] = [];
  lines.on('line', (line) => log.push(line) > LINES_KEPT && log.shift());

  /** The first entry that matches, whether it was logged already or is yet to come. */
  function logged(pattern: RegExp): Promise<{ url: string; commands: string[] }> {
    return new Promise((resolve, reject) => {
      const look = (line: string) => {
        if (!pattern.test(line)) return;
        lines.off('line', look);
        resolve(JSON.parse(line));
      };
      lines.on('line', look);
      log.forEach(look);
      exited.then(([err]) =>
        reject(new Error(`It exited without logging ${pattern}:\n${log.join('\n')}\n${err}`)),
      );
    });
  }

  /** Resolves with the exit code, which is null if the signal killed it. */
  async function stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    child.kill(signal);
    return (await exited)[1][0];
  }

  const { url } = await logged(/"message":"Listening"/);
  return { url, pid: child.pid!, log, logged, stop };
}

export type ServerProcess = Awaited<ReturnType<typeof startProcess>>;

/** `leasehold serve` on a free port. `env` names its database, with DATABASE_URL or LEASEHOLD_DATA_DIR. */
export function startServe(env: Launch['env'], ...flags: string[]): Promise<ServerProcess> {
  return startProcess([...LEASEHOLD, 'serve', '--port', '0', ...flags], {
    env: { LEASEHOLD_ADMIN_TOKEN: ADMIN_TOKEN, ...env },
  });
}
