import type { Option } from 'commander';
import { flag, words } from '../../../terminal/flags.ts';

export interface AccessFlags {
  readonly enforce?: boolean;
  readonly exemptUser?: readonly string[];
  readonly exemptGroup?: readonly string[];
}

export function accessFlags(): Option[] {
  return [
    flag('--enforce', 'let only holders log in, and end their processes afterwards (default: only observe)'),
    flag(
      '--exempt-user <account>',
      'never lock out this account, end its processes, or run jobs as it (repeatable)',
      words,
    ),
    flag('--exempt-group <group>', 'the same for a group, as for leasehold-exempt (repeatable)', words),
  ];
}
