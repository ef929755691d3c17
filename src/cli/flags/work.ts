import { posix } from 'node:path';
import type { Option } from 'commander';
import type { JobRequest } from '../../client/index.ts';
import { ParseError } from '../../model/refusal.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { each, flag, mapFrom, reading } from '../../terminal/flags.ts';
import type { Environment } from '../../terminal/terminal.ts';
import type { Session } from '../session.ts';

export interface WorkFlags {
  readonly image?: string;
  readonly env?: readonly string[];
  readonly workdir?: string;
}

export type WorkRequest = Pick<JobRequest, 'command' | 'image' | 'env' | 'workdir'>;

export function workFlags(): Option[] {
  return [
    flag('--image <image>', 'run it in a container of this image'),
    flag('-e, --env <name[=value]>', 'set a variable, or pass on yours (repeatable)', each(String)),
    flag('--workdir <dir>', 'where it starts; "~" is your home there (default: this folder, or the image’s)'),
  ];
}

function variable(text: string, own: Environment): [name: string, value: string] {
  const at = text.indexOf('=');
  if (at >= 0) return [text.slice(0, at), text.slice(at + 1)];
  const value = Object.hasOwn(own, text) ? own[text] : undefined;
  if (value !== undefined) return [text, value];
  throw new ParseError(`${JSON.stringify(text)} is not set here; export it, or write it like SEED=7`);
}

/** A command names its files from the current folder, so it starts in the same one there. An image has its own. */
function workdirOf({ image, workdir }: WorkFlags, currentFolder: () => string): string | undefined {
  if (image !== undefined || workdir?.startsWith('/')) return workdir;
  if (workdir === '~') return undefined;
  if (workdir === '' || workdir?.startsWith('~/'))
    throw usageFailure('--workdir: give a path, or "~" alone for your home on the host');
  return posix.resolve(currentFolder(), workdir ?? '.');
}

/** Undefined for a job that only holds capacity. */
export function workFrom(
  { terminal, command: { parent } }: Session,
  words: readonly string[],
  flags: WorkFlags,
): WorkRequest | undefined {
  const { image, env, workdir } = flags;
  if (words.length === 0 && image === undefined) {
    if (env === undefined && workdir === undefined) return undefined;
    throw usageFailure('--env and --workdir need something to run; add "-- COMMAND" or --image');
  }
  // Otherwise one of the command's own flags would be taken for the job's.
  if (words.some((word, index) => parent?.args.at(index - words.length) !== word))
    throw usageFailure('Put the job’s flags first, then "--", then the command: --gpus 1 -- python train.py');
  return {
    command: words.length > 0 ? [...words] : undefined,
    image,
    env: mapFrom(env?.map((text) => reading('--env', () => variable(text, terminal.env)))),
    workdir: workdirOf(flags, terminal.currentFolder),
  };
}
