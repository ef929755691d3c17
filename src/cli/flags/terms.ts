import { Option } from 'commander';
import { atLeast, each, flag, once, selector, words } from '../../terminal/flags.ts';
import { type ItemEntry, items } from './items.ts';

export interface ShareFlags {
  readonly proportional?: boolean;
  readonly exact?: boolean;
}

/** How a reservation is to be placed. */
export interface TermFlags {
  readonly minCount?: number;
  readonly prefer?: string;
  readonly avoid?: string;
  readonly together?: string;
  readonly apart?: string;
  readonly group?: string;
  readonly numa?: boolean;
  readonly standby?: boolean;
  readonly items?: readonly ItemEntry[];
  readonly pinned?: boolean;
  readonly assignTo?: string[];
}

export function shareFlags(): Option[] {
  return [
    new Option('--proportional', 'take the same share of the host’s cores and memory (GPUs do by default)'),
    new Option('--exact', 'take only the amounts that are named, even with GPUs').conflicts('proportional'),
  ];
}

export function termFlags(): Option[] {
  return [
    flag('--min-count <copies>', 'accept fewer copies than --count, down to this', once(atLeast(1))),
    flag('--prefer <selector>', 'providers to try first', selector),
    flag('--avoid <selector>', 'providers to try last', selector),
    flag('--together <label>', 'all copies share one value of this label, or one "host"'),
    flag('--apart <label>', 'no two copies share a value of this label, or a "host"'),
    flag('--group <name>', 'together or apart spans the project’s reservations in this group'),
    new Option('--numa', 'pin each copy to the fewest NUMA cells'),
    new Option('--standby', 'keep a spare for each copy on another host'),
    flag('--items <class=names>', 'items that it must get, such as gpu=0,1 (repeatable)', each(items)),
    new Option('--pinned', 'never move it to make room for others'),
    flag('--assign-to <users>', 'a user for each copy, who gets it in your place', words),
  ].map((option) => option.helpGroup('Placement:'));
}
