import type { Option } from 'commander';
import type { ProviderRequest } from '../../client/index.ts';
import { PROVIDER_KINDS, PROVIDER_STATUSES } from '../../model/provider.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import { duration, each, flag, labelFlag, once, oneOf, selector } from '../../terminal/flags.ts';
import { type ItemEntry, items, numaCell } from './items.ts';
import { type ResourceFlags, resourceFlags } from './reservation.ts';

const SETTABLE_STATUSES = PROVIDER_STATUSES.filter((status) => status !== 'unreachable');

type Settings = Pick<
  ProviderRequest,
  | 'kind'
  | 'status'
  | 'cleaningTime'
  | 'reclaimMargin'
  | 'numa'
  | 'attachedTo'
  | 'owner'
  | 'openWithin'
  | 'driver'
  | 'confirmWithin'
>;

export interface ProviderFlags extends ResourceFlags, Settings {
  readonly label?: readonly [key: string, value: LabelValue][];
  readonly items?: readonly ItemEntry[];
  readonly removeItems?: readonly string[];
  readonly removeNuma?: boolean;
  readonly replace?: boolean;
  readonly removeLabel?: readonly string[];
  readonly removeResource?: readonly string[];
}

export function providerFlags(): Option[] {
  return [
    ...resourceFlags('that it has'),
    flag('--items <class=names>', 'name its units, such as ip=203.0.113.[1-20] (repeatable)', each(items)),
    flag('--numa <cpus:memory>', 'a NUMA cell, such as 0-15,32-47:256Gi (give one for each)', each(numaCell)),
    flag('--attached-to <selector>', 'the hosts that reach this pool; "" means all', selector),
    labelFlag(),
    flag('--kind <kind>', 'host, or pool for storage, addresses or licences', once(oneOf(PROVIDER_KINDS))),
    flag('--status <status>', 'up, draining (takes nothing new) or down', once(oneOf(SETTABLE_STATUSES))),
    flag('--cleaning-time <duration>', 'the gap kept between two leases', once(duration)),
    flag('--reclaim-margin <duration>', 'how long before a lease its jobs should be gone', once(duration)),
    flag('--owner <project>', 'the project that comes first on it; "" means none', once(String)),
    flag(
      '--open-within <duration>',
      'let other projects lease it for windows that end this soon',
      once(duration),
    ),
    flag('--driver <name>', 'the driver that enforces it; "" means none'),
    flag('--confirm-within <duration>', 'how long its driver has to answer (default: 5m)', once(duration)),
  ];
}

export function settingsFrom(flags: Settings): Settings {
  const { kind, status, cleaningTime, reclaimMargin, numa, attachedTo, owner, openWithin } = flags;
  return {
    kind,
    status,
    cleaningTime,
    reclaimMargin,
    numa,
    attachedTo: attachedTo === '' ? null : attachedTo,
    owner: owner === '' ? null : owner,
    openWithin,
    driver: flags.driver === '' ? null : flags.driver,
    confirmWithin: flags.confirmWithin,
  };
}
