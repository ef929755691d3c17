// The flags that say what a job runs, where it starts, and with which variables.

import { posix } from 'node:path';
import { Option } from 'commander';
import type { JobRequest } from '../../client/index.ts';
import { JOB_PATH } from '../../model/job.ts';
import { ParseError } from '../../model/refusal.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { each, flag, mapFrom, parseForFlag } from '../../terminal/flags.ts';
import type { Environment } from '../../terminal/terminal.ts';
import type { Session } from '../session.ts';

export interface WorkFlags {
  readonly image?: string;
  readonly env?: readonly string[];
  readonly secret?: readonly string[];
  readonly workdir?: string;
  readonly copy?: boolean;
}

export type WorkRequest = Pick<JobRequest, 'command' | 'image' | 'env' | 'secretEnv' | 'workdir'>;

export function workFlags(): Option[] {
  return [
    flag('--image <image>', 'run it in a container of this image'),
    flag('-e, --env <name[=value]>', 'set a variable, or pass on yours (repeatable)', each(String)),
    flag(
      '--secret <name[=value]>',
      'like --env, but nobody can read the value back (repeatable)',
      each(String),
    ),
    flag('--workdir <dir>', 'where it starts; "~" is your home there (default: this folder, or the image’s)'),
    new Option('--copy', 'start in a copy of this folder, less what git ignores').conflicts([
      'image',
      'workdir',
    ]),
  ];
}

function variable(text: string, own: Environment): [name: string, value: string] {
  const at = text.indexOf('=');
  if (at >= 0) return [text.slice(0, at), text.slice(at + 1)];
  const value = Object.hasOwn(own, text) ? own[text] : undefined;
  if (value !== undefined) return [text, value];
  throw new ParseError(`${JSON.stringify(text)} is not set here; export it, or write it like SEED=7`);
}

/** Returns the virtual environment or conda environment that is activated, and the variable that names it. */
export function pythonEnvironmentOf(own: Environment): { name: string; folder: string } | undefined {
  for (const name of ['VIRTUAL_ENV', 'CONDA_PREFIX']) {
    const folder = own[name];
    if (folder?.startsWith('/')) return { name, folder };
  }
  return undefined;
}

/** Returns the variables that activate the same Python environment on the host, as a shared disk allows. */
function activation(own: Environment): [name: string, value: string][] {
  const active = pythonEnvironmentOf(own);
  if (!active) return [];
  return [
    [active.name, active.folder],
    ['PATH', `${active.folder}/bin:${JOB_PATH}`],
  ];
}

/**
 * Returns the folder in which the job starts. A command starts in the same path as the current folder,
 * because it names its files from there. An image has a default of its own.
 */
function workdirOf({ image, workdir, copy }: WorkFlags, currentFolder: () => string): string | undefined {
  if (image !== undefined || workdir?.startsWith('/')) return workdir;
  if (workdir === '~' || copy) return undefined;
  if (workdir === '' || workdir?.startsWith('~/'))
    throw usageFailure('--workdir: give a path, or "~" alone for your home on the host');
  return posix.resolve(currentFolder(), workdir ?? '.');
}

/** Returns what the job is to run, or undefined for a job that only takes capacity. */
export function workFrom(
  { terminal, command: { parent } }: Session,
  words: readonly string[],
  flags: WorkFlags,
): WorkRequest | undefined {
  const { image, env, secret, workdir, copy } = flags;
  if (words.length === 0 && image === undefined) {
    if ((env ?? secret ?? workdir ?? copy) === undefined) return undefined;
    throw usageFailure(
      '--env, --secret, --workdir and --copy need something to run; add "-- COMMAND" or --image',
    );
  }
  // The command must come last. Otherwise one of its own flags could have been taken for a flag of the job.
  if (words.some((word, index) => parent?.args.at(index - words.length) !== word))
    throw usageFailure('Put the job’s flags first, then "--", then the command: --gpus 1 -- python train.py');
  const read = (name: string, texts: readonly string[] = []): [string, string][] =>
    texts.map((text) => parseForFlag(name, () => variable(text, terminal.env)));
  return {
    command: words.length > 0 ? [...words] : undefined,
    image,
    env: mapFrom([...(image === undefined ? activation(terminal.env) : []), ...read('--env', env)]),
    secretEnv: mapFrom(read('--secret', secret)),
    workdir: workdirOf(flags, terminal.currentFolder),
  };
}
