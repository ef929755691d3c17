import { Option } from 'commander';
import { duration, flag, once } from '../../terminal/flags.ts';

/** What becomes of a lease while its own jobs do not use it. */
export interface IdleFlags {
  readonly lendIdle?: boolean;
  /** False for `--no-release-if-idle`. */
  readonly releaseIfIdle?: string | false;
}

export function idleFlags(): Option[] {
  return [
    new Option('--lend-idle', 'lend what its own jobs do not use, until they need it'),
    flag(
      '--release-if-idle <duration>',
      'end it once none of its jobs has run for this long',
      once(duration),
    ),
  ];
}

export function idleEditFlags(): Option[] {
  return [
    ...idleFlags(),
    new Option('--no-lend-idle', 'stop lending it, and give its guests notice'),
    new Option('--no-release-if-idle', 'keep it even if it is idle'),
  ];
}

export function idleFrom({ lendIdle, releaseIfIdle }: IdleFlags): {
  lendIdle: boolean | undefined;
  releaseIfIdle: string | null | undefined;
} {
  return { lendIdle, releaseIfIdle: releaseIfIdle === false ? null : releaseIfIdle };
}
