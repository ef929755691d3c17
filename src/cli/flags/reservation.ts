import type { Option } from 'commander';
import type { ReservationRequest } from '../../client/index.ts';
import { ParseError } from '../../model/refusal.ts';
import { flag } from './flag.ts';
import { amountOf, atLeast, each, isEmpty, mapFrom, once, resource, selector } from './values.ts';

const SPEC =
  /^(?:(?<count>\d+)\s*(?:[x×]\s+|[x×]$|\s|$))?\s*(?<what>.*?)(?:(?:^|\s+)where\s+(?<where>.+))?$/is;

export interface ResourceFlags {
  readonly cpus?: string;
  readonly memory?: string;
  readonly gpus?: string;
  readonly resource?: readonly [className: string, amount: string][];
}

/** What one reservation, or one job, asks for. */
export interface DemandFlags extends ResourceFlags {
  readonly count?: number;
  readonly where?: string;
}

export interface ReservationFlags extends DemandFlags {
  readonly reserve?: readonly ReservationRequest[];
}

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
    flag('-w, --where <selector>', 'the providers that will do, such as "model=A100,vram>=40"', selector),
  ];
}

export function reserveFlag(): Option {
  return flag(
    '-r, --reserve <spec>',
    'add a reservation, such as "2 hosts where model=H100" or "4 x cpu=8,memory=32Gi" (repeatable)',
    each(parseReservation),
  );
}

export function resourceEntries(flags: ResourceFlags): [className: string, amount: string][] {
  const usual = Object.entries({ cpu: flags.cpus, memory: flags.memory, gpu: flags.gpus });
  return [
    ...usual.filter((entry): entry is [string, string] => entry[1] !== undefined),
    ...(flags.resource ?? []),
  ];
}

export function demandFrom(flags: DemandFlags): ReservationRequest {
  return { count: flags.count, resources: mapFrom(resourceEntries(flags)), where: flags.where };
}

/** The plain flags describe the first reservation, and each --reserve another. With neither, it is one host. */
export function reservationsFrom(flags: ReservationFlags): readonly ReservationRequest[] {
  const first = demandFrom(flags);
  return flags.reserve && isEmpty(first) ? flags.reserve : [first, ...(flags.reserve ?? [])];
}

/** Reads `[COUNT [x]] hosts|CLASS=AMOUNT,… [where SELECTOR]`. */
export function parseReservation(text: string): ReservationRequest {
  const { count, what = '', where } = SPEC.exec(text.trim())?.groups ?? {};
  const isWhole = /^hosts?$/i.test(what);
  if (!isWhole && !/^[^\s=,]+\s*=/.test(what)) {
    throw new ParseError(
      `${JSON.stringify(text)} is not a reservation; write it like "2 hosts where model=H100", "4 x cpu=8,memory=32Gi" or "storage=20Ti"`,
    );
  }
  return {
    count: count === undefined ? undefined : atLeast(1)(count),
    resources: isWhole ? undefined : mapFrom(what.split(/\s*,\s*|\s+(?=[^\s=,]+=)/).map(resource)),
    where: where && selector(where),
  };
}
