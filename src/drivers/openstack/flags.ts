import type { Option } from 'commander';
import { ParseError } from '../../model/refusal.ts';
import { parseAmount } from '../../model/values/amounts.ts';
import { each, flag, once, oneOf } from '../../terminal/flags.ts';
import type { DriverFlags } from '../loop/flags.ts';

/** Blazar's name for its pool, which its scheduler filter looks for. */
export const DEFAULT_POOL = 'freepool';

const END_ACTIONS = ['shelve', 'snapshot', 'delete'] as const;

/** What becomes of a lease's servers at its end. */
export type EndAction = (typeof END_ACTIONS)[number];

export type VolumeLimit = readonly [type: string, bytes: number];

function volumeLimit(text: string): VolumeLimit {
  const [, type, size] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  if (type === undefined || size === undefined)
    throw new ParseError('give a volume type and a size, as in ssd=10Ti');
  return [type, parseAmount('storage', size)];
}

export interface OpenStackFlags extends DriverFlags {
  readonly osCloud?: string;
  readonly pool?: string;
  readonly volumeLimit?: readonly VolumeLimit[];
  readonly enforce?: boolean;
  readonly atEnd?: EndAction;
  readonly blazarFilter?: boolean;
  readonly novaConf?: readonly string[];
  readonly check?: boolean;
  readonly undo?: boolean;
}

export function openStackFlags(): Option[] {
  return [
    flag('--os-cloud <name>', 'a cloud of clouds.yaml (default: OS_CLOUD, or else the OS_* variables)'),
    flag('--pool <name>', `the host aggregate whose hypervisors can be leased (default: ${DEFAULT_POOL})`),
    flag(
      '--volume-limit <type=size>',
      'the most to lease of a volume type (repeatable; default: all of its back ends)',
      each(volumeLimit),
    ),
    flag('--enforce', 'change the cloud to match the calendar (default: only observe)'),
    flag(
      '--at-end <action>',
      'for a lease’s servers at its end: shelve (default), snapshot and then delete, or delete',
      once(oneOf(END_ACTIONS)),
    ),
    flag('--blazar-filter', 'lay out the aggregates for a scheduler that keeps BlazarFilter'),
    flag(
      '--nova-conf <file>',
      'Nova’s settings, for the checks (repeatable; default: /etc/nova/nova.conf)',
      each(String),
    ),
    flag('--check', 'name each setting of the cloud that would let someone past, and exit').conflicts('undo'),
    flag('--undo', 'remove all that the driver has set up in the cloud, and exit').conflicts('enforce'),
  ];
}
