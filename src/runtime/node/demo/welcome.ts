import { basename, relative } from 'node:path';

const TRY_NEXT = [
  'open',
  'calendar --for 7d',
  'book --gpus 2 --where model=H100 --start "tomorrow 9:00" --for 8h --project vision',
  'leases list',
  'jobs list',
  '--help',
];

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** How this program was started: in a clone, no `leasehold` is on the PATH. */
function ownCommand(): string {
  const [, script = ''] = process.argv;
  const isOnPath = basename(script) === 'leasehold' && !script.includes('node_modules');
  return isOnPath ? 'leasehold' : `node ${quoted(relative('.', script))}`;
}

/** Commands that work as printed. `configHome` is where the demo's login is, if not in the usual place. */
export function suggestions(configHome: string | undefined): string[] {
  const setting = configHome === undefined ? '' : `XDG_CONFIG_HOME=${quoted(configHome)} `;
  return TRY_NEXT.map((words) => `${setting}${ownCommand()} ${words}`);
}

export function welcome(url: string, link: string, commands: readonly string[]): string {
  return `
Leasehold is serving a sample lab. This link signs you in to its page, once:

  ${link}

Its API is described at ${url}/docs. In another terminal, in this folder, try these. The first prints a new link.

${commands.map((command) => `  ${command}`).join('\n')}

Below, a job borrows two booked hosts and hands them back in time for their lease. Ctrl-C stops the demo.
`;
}
