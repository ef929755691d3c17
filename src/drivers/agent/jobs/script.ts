import type { Grant } from '../../../client/index.ts';
import { carriedFolderOf, JOB_PATH } from '../../../model/job.ts';
import { secretsOf } from '../../loop/backend.ts';
import type { Account } from '../accounts.ts';
import { unpackingLines } from './folder.ts';

interface ScriptContext {
  readonly account: Account;
  readonly cudaDevices: readonly string[];
  readonly gpuUuids: readonly string[];
  readonly checkpointFile: string;
  /** The archive of the folder that the job carries. */
  readonly archive?: string | undefined;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/**
 * Returns a job's environment. Later entries win, so a job can override its account's variables but not
 * Leasehold's.
 */
function variablesOf(grant: Grant, context: ScriptContext): [string, string][] {
  const { account, cudaDevices, gpuUuids, checkpointFile } = context;
  const { login, home, shell } = account;
  const hosts = grant.copies ?? [grant.provider];
  const [firstHost = grant.provider] = hosts;
  const port = grant.port?.toString();
  const layers: Readonly<Record<string, string>>[] = [
    { HOME: home, USER: login, LOGNAME: login, SHELL: shell, PATH: JOB_PATH, LANG: 'C.UTF-8' },
    // PyTorch reads these two, so a gang of it needs no flags to meet.
    port === undefined ? {} : { MASTER_ADDR: firstHost, MASTER_PORT: port },
    grant.env ?? {},
    secretsOf(grant) ?? {},
    port === undefined ? {} : { LEASEHOLD_PORT: port },
    {
      // This makes CUDA number GPUs as nvidia-smi does. By default it would put the fastest first.
      CUDA_DEVICE_ORDER: 'PCI_BUS_ID',
      CUDA_VISIBLE_DEVICES: cudaDevices.join(','),
      LEASEHOLD_GPUS: gpuUuids.join(','),
      LEASEHOLD_JOB: grant.job ?? '',
      LEASEHOLD_GRANT: grant.id,
      LEASEHOLD_RANK: String(grant.copy),
      LEASEHOLD_COPIES: String(hosts.length),
      LEASEHOLD_HOSTS: hosts.join(','),
      LEASEHOLD_FIRST_HOST: firstHost,
      LEASEHOLD_CHECKPOINT: grant.checkpoint ?? '',
      LEASEHOLD_CHECKPOINT_FILE: checkpointFile,
    },
  ];
  return layers.flatMap((variables) => Object.entries(variables));
}

function enter(workdir: string): string {
  const complaint = `leasehold: cannot enter the workdir ${workdir} on this host; choose one that your account can`;
  const path = workdir.startsWith('/') ? workdir : `./${workdir}`;
  return `cd ${quoted(path)} 2>/dev/null || { printf '%s\\n' ${quoted(complaint)}; exit 126; }`;
}

/** Without these warnings, the job would silently run the host's own Python, and fail at its first import. */
function environmentCheck({ env = {} }: Grant): string[] {
  const folder = env.VIRTUAL_ENV ?? env.CONDA_PREFIX;
  if (folder === undefined) return [];
  const warning = `leasehold: the Python environment ${folder} is not on this host; put it on a shared disk, or let the command make one`;
  // Pyenv and uv link an environment to an interpreter in the home of whoever made it, which may not be shared.
  const python = `${folder}/bin/python`;
  const broken = `leasehold: ${python} links to a Python that your account cannot run on this host; make the environment with a Python that the hosts have`;
  return [
    `[ -d ${quoted(folder)} ] || printf '%s\\n' ${quoted(warning)}`,
    `[ ! -L ${quoted(python)} ] || [ -x ${quoted(python)} ] || printf '%s\\n' ${quoted(broken)}`,
  ];
}

/**
 * Builds the script that holds all that the user chose. A shell that already runs as the user reads it from a
 * pipe, so none of it affects a privileged process, and no variable shows in `ps`. The braces keep a
 * truncated script from running.
 */
export function scriptOf(grant: Grant, context: ScriptContext): string {
  const { command = [], workdir } = grant;
  const { archive } = context;
  const words = typeof command === 'string' ? ['/bin/sh', '-c', '--', command] : command;
  return [
    '{',
    `cd ${quoted(context.account.home)} 2>/dev/null`,
    ...(archive === undefined ? [] : unpackingLines(archive, carriedFolderOf(grant.job ?? grant.id))),
    ...(workdir === undefined ? [] : [enter(workdir)]),
    ...environmentCheck(grant),
    'unset OLDPWD',
    ...variablesOf(grant, context).map(([name, value]) => `export ${quoted(`${name}=${value}`)}`),
    `exec ${words.map(quoted).join(' ')} </dev/null`,
    '}\n',
  ].join('\n');
}
