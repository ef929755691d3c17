import { Option } from 'commander';
import type { ReservationRequest } from '../../client/index.ts';
import { GPU } from '../../model/provider.ts';
import type { PlacementOption } from '../../model/reservation.ts';
import { parseAmount } from '../../model/values/amounts.ts';
import { atLeast, each, flag, mapFrom, once, selector, words } from '../../terminal/flags.ts';
import {
  type ItemEntry,
  items,
  itemsFrom,
  type ResourceFlags,
  resourceEntries,
  resourceFlags,
} from './resources.ts';

/** What one reservation, or one job, asks for. */
export interface DemandFlags extends ResourceFlags, ShareFlags {
  readonly count?: number;
  readonly where?: string;
}

export interface ReservationFlags extends DemandFlags, PlacementFlags {}

export function demandFlags(): Option[] {
  return [
    flag('-n, --count <copies>', 'how many copies; with no amounts, each is a whole host', once(atLeast(1))),
    ...resourceFlags('for each copy'),
    ...shareFlags(),
    flag('-w, --where <selector>', 'the providers that will do, such as "model=A100,vram>=40"', selector),
  ];
}

/**
 * Says whether the request is proportional by default. A GPU is of little use without cores and memory, so it
 * brings its share of whichever is not named.
 */
function bringsShare(flags: ReservationFlags): boolean {
  const amounts = new Map(resourceEntries(flags).map(([name, text]) => [name, parseAmount(name, text)]));
  const hasGpus = amounts.has(GPU) ? amounts.get(GPU) !== 0 : flags.items?.some(([name]) => name === GPU);
  const basics = [amounts.get('cpu'), amounts.get('memory')];
  return Boolean(hasGpus) && basics.includes(undefined) && !basics.includes(0);
}

export function demandFrom(
  flags: DemandFlags,
): Pick<ReservationRequest, 'count' | 'resources' | 'proportional' | 'where'> {
  return {
    count: flags.count,
    resources: mapFrom(resourceEntries(flags)),
    proportional: flags.exact ? undefined : flags.proportional || bringsShare(flags) || undefined,
    where: flags.where,
  };
}

export function reservationFrom(flags: ReservationFlags): ReservationRequest {
  const { minCount, prefer, avoid, together, apart, group, numa, standby, pinned, assignTo } = flags;
  const terms = {
    minCount,
    prefer,
    avoid,
    together,
    apart,
    group,
    numa,
    standby,
    pinned,
    assignTo,
    items: itemsFrom(flags.items),
  } satisfies Record<PlacementOption, unknown>;
  return { ...demandFrom(flags), ...terms };
}

export interface ShareFlags {
  readonly proportional?: boolean;
  readonly exact?: boolean;
}

/** The flags that say how a reservation is placed. */
export interface PlacementFlags {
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

export function relationFlags(): Option[] {
  return [
    flag('--together <label>', 'all copies share one value of this label, or one "host"'),
    flag('--apart <label>', 'no two copies share a value of this label, or a "host"'),
  ];
}

export function placementFlags(): Option[] {
  return [
    flag('--min-count <copies>', 'accept fewer copies than --count, down to this', once(atLeast(1))),
    flag('--prefer <selector>', 'providers to try first', selector),
    flag('--avoid <selector>', 'providers to try last', selector),
    ...relationFlags(),
    flag('--group <name>', 'together or apart spans the project’s reservations in this group'),
    new Option('--numa', 'pin each copy to the fewest NUMA cells'),
    new Option('--standby', 'keep a spare for each copy on another host'),
    flag('--items <class=names>', 'items that it must get, such as gpu=0,1 (repeatable)', each(items)),
    new Option('--pinned', 'never move it to make room for others'),
    flag('--assign-to <users>', 'a user for each copy, who gets it in your place', words),
  ].map((option) => option.helpGroup('Placement:'));
}
