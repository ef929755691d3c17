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

/**
 * Returns a job's environment. Later entries win, so a job can override its account's variables but not
 * Leasehold's.
 */
function variablesOf(grant: Grant, { account, gpus, checkpointFile }: ScriptContext): [string, string][] {
  const { login, home, shell } = account;
  const hosts = grant.copies ?? [grant.provider];
  return [
    { HOME: home, USER: login, LOGNAME: login, SHELL: shell, PATH: USER_PATH, LANG: 'C.UTF-8' },
    grant.env ?? {},
    {
      // This makes CUDA number GPUs as nvidia-smi does. By default it would put the fastest first.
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
 * Builds the script that holds all that the user chose. A shell that already runs as the user reads it from a
 * pipe, so none of it affects a privileged process, and no variable shows in `ps`. The braces keep a
 * truncated script from running.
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
