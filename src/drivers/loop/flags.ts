import type { Option } from 'commander';
import { flag, once, parseTypedDuration } from '../../terminal/flags.ts';

export const DEFAULT_RESYNC_SECONDS = 5;

export interface DriverFlags {
  readonly dryRun?: boolean;
  readonly stateDir?: string;
  /** In seconds. */
  readonly resync?: number;
  readonly json?: boolean;
}

/** The flags that every driver takes. */
export function driverFlags(): Option[] {
  return [
    flag('--dry-run', 'say what it would do, change nothing, and exit'),
    flag('--state-dir <dir>', 'where it keeps what it must remember across a restart'),
    flag(
      '--resync <duration>',
      `how often it looks for drift (default: ${DEFAULT_RESYNC_SECONDS}s)`,
      once(parseTypedDuration),
    ),
  ];
}
