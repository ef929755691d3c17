import type { Option } from 'commander';
import { flag } from '../../terminal/flags.ts';
import type { DriverFlags } from '../loop/flags.ts';

/** Blazar's name for its pool, which its scheduler filter looks for. */
export const DEFAULT_POOL = 'freepool';

export interface OpenStackFlags extends DriverFlags {
  readonly osCloud?: string;
  readonly pool?: string;
  readonly enforce?: boolean;
  readonly check?: boolean;
  readonly undo?: boolean;
}

export function openStackFlags(): Option[] {
  return [
    flag('--os-cloud <name>', 'a cloud of clouds.yaml (default: OS_CLOUD, or else the OS_* variables)'),
    flag('--pool <name>', `the host aggregate whose hypervisors can be leased (default: ${DEFAULT_POOL})`),
    flag('--enforce', 'change the cloud to match the calendar (default: only observe)'),
    flag('--check', 'name each setting of the cloud that would let someone past, and exit').conflicts('undo'),
    flag('--undo', 'remove all that the driver has set up in the cloud, and exit').conflicts('enforce'),
  ];
}
