import { Option } from 'commander';
import { duration, flag, once } from '../../terminal/flags.ts';

export interface WindowFlags {
  readonly start?: string;
  readonly end?: string;
  readonly for?: string;
  readonly untilReleased?: boolean;
  readonly warnBefore?: string;
}

export function windowFlags(start: string): Option[] {
  return [
    flag('-s, --start <time>', start),
    flag('-e, --end <time>', 'when it ends').conflicts(['for', 'untilReleased']),
    flag('-f, --for <duration>', 'how long it lasts, such as 90m or 3d', once(duration)).conflicts(
      'untilReleased',
    ),
    new Option('--until-released', 'give it no end; it must have --renew-within'),
  ];
}

export function warnBeforeFlag(): Option {
  return flag('--warn-before <duration>', 'send lease.expiring this long before the end', once(duration));
}
