import type { Grant } from '../../../client/index.ts';
import type { Account } from '../accounts.ts';

const USER_PATH = '/usr/local/bin:/usr/bin:/bin';

interface ScriptContext {
  readonly account: Account;
  readonly gpus: readonly string[];
  readonly checkpointFile: string;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A later one replaces an earlier: a job may change its account's variables, but not the calendar's. */
function variablesOf(grant: Grant, { account, gpus, checkpointFile }: ScriptContext): [string, string][] {
  const { login, home, shell } = account;
  const hosts = grant.copies ?? [grant.provider];
  return [
    { HOME: home, USER: login, LOGNAME: login, SHELL: shell, PATH: USER_PATH, LANG: 'C.UTF-8' },
    grant.env ?? {},
    {
      // Nvidia-smi counts in PCI order, and CUDA would put the fastest first.
      CUDA_DEVICE_ORDER: 'PCI_BUS_ID',
      CUDA_VISIBLE_DEVICES: gpus.join(','),
      LEASEHOLD_JOB: grant.job ?? '',
      LEASEHOLD_GRANT: grant.id,
      LEASEHOLD_RANK: String(grant.copy),
      LEASEHOLD_COPIES: String(hosts.length),
      LEASEHOLD_HOSTS: hosts.join(','),
      LEASEHOLD_CHECKPOINT: grant.checkpoint ?? '',
      LEASEHOLD_CHECKPOINT_FILE: checkpointFile,
    },
  ].flatMap((variables) => Object.entries(variables));
}

function enter(workdir: string): string {
  const complaint = `leasehold: cannot enter the workdir ${workdir} on this host; choose one that your account can`;
  const path = workdir.startsWith('/') ? workdir : `./${workdir}`;
  return `cd ${quoted(path)} 2>/dev/null || { printf '%s\\n' ${quoted(complaint)}; exit 126; }`;
}

/**
 * All that the user chose, for a shell that already runs as them and reads it from a pipe. So none of it
 * acts on a privileged process, and no variable shows in `ps`. The braces keep half a script from running.
 */
export function scriptOf(grant: Grant, context: ScriptContext): string {
  const { command = [], workdir } = grant;
  const words = typeof command === 'string' ? ['/bin/sh', '-c', '--', command] : command;
  return [
    '{',
    `cd ${quoted(context.account.home)} 2>/dev/null`,
    ...(workdir === undefined ? [] : [enter(workdir)]),
    'unset OLDPWD',
    ...variablesOf(grant, context).map(([name, value]) => `export ${quoted(`${name}=${value}`)}`),
    `exec ${words.map(quoted).join(' ')} </dev/null`,
    '}\n',
  ].join('\n');
}
