import type { Option } from 'commander';
import type { ReservationRequest } from '../../client/index.ts';
import { GPU } from '../../model/provider.ts';
import { parseAmount } from '../../model/values/amounts.ts';
import { amountOf, atLeast, each, flag, mapFrom, once, resource, selector } from '../../terminal/flags.ts';
import { itemsFrom } from './items.ts';
import { type ShareFlags, shareFlags, type TermFlags } from './terms.ts';

export interface ResourceFlags {
  readonly cpus?: string;
  readonly memory?: string;
  readonly gpus?: string;
  readonly resource?: readonly [className: string, amount: string][];
}

/** What one reservation, or one job, asks for. */
export interface DemandFlags extends ResourceFlags, ShareFlags {
  readonly count?: number;
  readonly where?: string;
}

export interface ReservationFlags extends DemandFlags, TermFlags {}

export function resourceFlags(whose: string): Option[] {
  return [
    flag('--cpus <cores>', `cores ${whose}`, once(amountOf('cpu'))),
    flag('--memory <amount>', `memory ${whose}, such as 64Gi`, once(amountOf('memory'))),
    flag('--gpus <count>', `GPUs ${whose}`, once(amountOf('gpu'))),
    flag('--resource <class=amount>', `any other class ${whose} (repeatable)`, each(resource)),
  ];
}

export function demandFlags(): Option[] {
  return [
    flag('-n, --count <copies>', 'how many copies; with no amounts, each is a whole host', once(atLeast(1))),
    ...resourceFlags('for each copy'),
    ...shareFlags(),
    flag('-w, --where <selector>', 'the providers that will do, such as "model=A100,vram>=40"', selector),
  ];
}

export function resourceEntries(flags: ResourceFlags): [className: string, amount: string][] {
  const usual = Object.entries({ cpu: flags.cpus, memory: flags.memory, gpu: flags.gpus });
  return [
    ...usual.filter((entry): entry is [string, string] => entry[1] !== undefined),
    ...(flags.resource ?? []),
  ];
}

/** A GPU is of little use without cores and memory, so it brings its share of those that are not named. */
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
  const terms = { minCount, prefer, avoid, together, apart, group, numa, standby, pinned, assignTo };
  return { ...demandFrom(flags), ...terms, items: itemsFrom(flags.items) };
}
