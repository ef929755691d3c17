// Chooses the named items and the NUMA cells that a slice gets on one provider.
import type { Items, NumaPin } from '../../../model/allocation.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import { type Resources, UNIT } from '../../../model/values/amounts.ts';
import { sortedBy, sumBy } from '../../../model/values/lists.ts';
import { needsFailedCapacity } from '../../preemption/clearance.ts';
import { readyFrom } from '../../preemption/readiness.ts';
import { partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { itemsIn } from '../candidates/shares.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';

function* choose<T>(members: readonly T[], count: number): Generator<T[]> {
  const picks = Array.from({ length: count }, (_, index) => index);
  for (;;) {
    const place = picks.findLastIndex((pick, index) => pick < members.length - count + index);
    if (place < 0) return;
    const from = (picks[place] as number) + 1;
    for (let index = place; index < count; index++) picks[index] = from + index - place;
    yield picks.map((pick) => members[pick] as T);
  }
}

/**
 * Yields every way to take `count` members, the earliest first. The first way reads only the members that it
 * takes.
 */
function* combinations<T>(source: Iterable<T>, count: number): Generator<T[]> {
  const rest = source[Symbol.iterator]();
  const members: T[] = [];
  while (members.length < count) {
    const next = rest.next();
    if (next.done) return;
    members.push(next.value);
  }
  yield [...members];
  if (count === 0) return;
  for (let next = rest.next(); !next.done; next = rest.next()) members.push(next.value);
  yield* choose(members, count);
}

/**
 * Ranks items: first those whose teardown has not failed, then those that no job delays, then those that no job borrows, then the fullest, which packs
 * fractions.
 */
function rankItems(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  className: string,
  each: number,
  names: Iterable<string>,
): string[] {
  const end = endOn(request, schedule);
  return sortedBy(names, (name) => {
    const part = partOf.item(className, name);
    const load = schedule.shape.none().addPart(part, each);
    return [
      Number(needsFailedCapacity(schedule, request.start, end, load)),
      readyFrom(trial.view.now, schedule, request.start, end, load),
      Number(!schedule.shape.fitsBeside(load, schedule.lent)),
      schedule.booked.freeOf(part, request.start, end),
    ];
  });
}

function* choicesOf(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  className: string,
  amount: number,
): Generator<string[]> {
  const { each, count } = itemsIn(amount);
  const end = endOn(request, schedule);
  const isFree = (name: string): boolean =>
    schedule.booked.firstPartClash(partOf.item(className, name), request.start, end, each) === Infinity;
  const named = new Set(itemNamesOf(request.items, className));
  if (![...named].every(isFree)) return;
  const free = trial.scan(
    itemNamesOf(schedule.shape.items, className),
    (name) => !named.has(name) && isFree(name),
  );
  const areAlike = each === UNIT && schedule.loans.size === 0 && schedule.failedTeardowns.size === 0;
  const ranked = areAlike ? free : rankItems(trial, request, schedule, className, each, free);
  for (const rest of combinations(ranked, count - named.size)) yield [...named, ...rest];
}

/**
 * Yields every choice of free items for a slice, the best first. A slice without items has one choice,
 * `undefined`.
 */
export function* itemChoices(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  resources: Resources,
  classes = schedule.shape.itemClasses.filter((name) => Object.hasOwn(resources, name)),
): Generator<Items | undefined> {
  const [className, ...others] = classes;
  if (className === undefined) return yield undefined;
  for (const names of choicesOf(trial, request, schedule, className, resources[className] as number)) {
    let isFeasible = false;
    for (const rest of itemChoices(trial, request, schedule, resources, others)) {
      isFeasible = true;
      yield { [className]: names, ...rest };
    }
    if (!isFeasible) return;
  }
}

/** Returns what stays free of each NUMA cell throughout a window. */
function freeCells({ shape, booked }: Schedule, start: number, end: number): NumaPin[] {
  return shape.cells.map(({ cpus }, cell) => ({
    cell,
    cpus: cpus.filter((cpu) => booked.freeOf(partOf.cpu(cpu), start, end) > 0),
    memory: Math.max(0, booked.freeOf(partOf.cell(cell), start, end)),
  }));
}

function sumOfLargest(amounts: readonly number[], count: number): number {
  return sumBy(amounts.toSorted((a, b) => b - a).slice(0, count), (amount) => amount);
}

/**
 * Takes CPUs cell by cell, each with its share of the memory. Memory that a cell lacks comes from the others.
 */
function pinned(cells: readonly NumaPin[], cpus: number, memory: number): NumaPin[] {
  let cpusLeft = cpus;
  let memoryLeft = memory;
  const pins = cells.map((free) => {
    const taken = free.cpus.slice(0, cpusLeft);
    const local = Math.min(free.memory, memoryLeft, Math.floor(memory * (taken.length / (cpus || 1))));
    cpusLeft -= taken.length;
    memoryLeft -= local;
    return { cell: free.cell, cpus: taken, memory: local };
  });
  for (const [index, pin] of pins.entries()) {
    const more = Math.min(memoryLeft, (cells[index] as NumaPin).memory - pin.memory);
    pin.memory += more;
    memoryLeft -= more;
  }
  return pins.sort((a, b) => a.cell - b.cell);
}

/**
 * Yields every way to pin a slice to the fewest cells that fit it, the fullest first. A fraction of a CPU
 * takes a whole one.
 */
export function* pinChoices(
  schedule: Schedule,
  start: number,
  end: number,
  resources: Resources,
): Generator<NumaPin[]> {
  const cpus = Math.ceil((resources.cpu ?? 0) / UNIT);
  const memory = resources.memory ?? 0;
  const free = sortedBy(freeCells(schedule, start, end), (cell) => [cell.cpus.length, cell.memory]);
  const cpusOf = (cell: NumaPin): number => cell.cpus.length;
  const memoryOf = (cell: NumaPin): number => cell.memory;
  let isFound = false;
  for (let count = 1; count <= free.length && !isFound; count++) {
    if (sumOfLargest(free.map(cpusOf), count) < cpus || sumOfLargest(free.map(memoryOf), count) < memory)
      continue;
    for (const cells of combinations(free, count)) {
      if (sumBy(cells, cpusOf) < cpus || sumBy(cells, memoryOf) < memory) continue;
      isFound = true;
      yield pinned(cells, cpus, memory);
    }
  }
}

export function allCells({ shape }: Schedule): NumaPin[] {
  return shape.cells.map(({ cpus, memory }, cell) => ({ cell, cpus, memory }));
}
