import type { Option } from 'commander';
import { expandHostRanges } from '../../importers/host-ranges.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { ParseError } from '../../model/refusal.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { amountOf, each, flag, once, pair, resource } from '../../terminal/flags.ts';

export type ItemEntry = readonly [className: string, names: string[]];

const CPU_RANGE = /^(\d{1,5})(?:-(\d{1,5}))?$/;

/** Reads `gpu=0,3` or `ip=203.0.113.[1-20]`. */
export function items(text: string): ItemEntry {
  const [className, names] = pair(text, 'gpu=0,3 or ip=203.0.113.[1-20]');
  if (names === '') throw new ParseError(`${quote(text)} names no item; write it like gpu=0,3`);
  return [className, expandHostRanges(names, BOUNDS.itemsPerClass)];
}

/**
 * Turns entries into a map for a request, joining those of one class. Returns undefined if there are none.
 */
export function itemsFrom(entries: readonly ItemEntry[] = []): Record<string, string[]> | undefined {
  const byClass = [...groupBy(entries, ([className]) => className)];
  if (byClass.length === 0) return undefined;
  return Object.fromEntries(byClass.map(([name, alike]) => [name, alike.flatMap(([, names]) => names)]));
}

/** Reads `0-15,32-47:256Gi`: the CPUs as lscpu lists them, then the memory. */
export function numaCell(text: string): { cpus: number[]; memory: string } {
  const [list = '', memory, ...rest] = text.split(':').map((part) => part.trim());
  const ranges = list.split(',').map((range) => {
    const [, first, last = first] = CPU_RANGE.exec(range.trim()) ?? [];
    return { first: Number(first), length: Number(last) - Number(first) + 1 };
  });
  if (!memory || rest.length > 0 || !ranges.every(({ length }) => length > 0)) {
    throw new ParseError(`${quote(text)} is not a NUMA cell; write it like 0-15,32-47:256Gi`);
  }
  if (sumBy(ranges, ({ length }) => length) > BOUNDS.cpusPerCell)
    throw new ParseError(`a cell has at most ${BOUNDS.cpusPerCell} CPUs (cpusPerCell); check the ranges`);
  const cpus = ranges.flatMap(({ first, length }) => Array.from({ length }, (_, index) => first + index));
  return { cpus, memory: amountOf('memory')(memory) };
}

export interface ResourceFlags {
  readonly cpus?: string;
  readonly memory?: string;
  readonly gpus?: string;
  readonly resource?: readonly [className: string, amount: string][];
}

export function resourceFlags(whose: string): Option[] {
  return [
    flag('--cpus <cores>', `cores ${whose}`, once(amountOf('cpu'))),
    flag('--memory <amount>', `memory ${whose}, such as 64Gi`, once(amountOf('memory'))),
    flag('--gpus <count>', `GPUs ${whose}`, once(amountOf('gpu'))),
    flag('--resource <class=amount>', `any other class ${whose} (repeatable)`, each(resource)),
  ];
}

export function resourceEntries(flags: ResourceFlags): [className: string, amount: string][] {
  const usual = Object.entries({ cpu: flags.cpus, memory: flags.memory, gpu: flags.gpus });
  return [
    ...usual.filter((entry): entry is [string, string] => entry[1] !== undefined),
    ...(flags.resource ?? []),
  ];
}
