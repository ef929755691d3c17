import type { NumaPin } from '../../model/allocation.ts';
import { type Resources, UNIT } from '../../model/values/amounts.ts';
import { sortedBy, sumBy } from '../../model/values/lists.ts';
import { partOf } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { combinations } from './combinations.ts';

/** What stays free of each cell throughout a window. */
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

/** Takes CPUs cell by cell, and with them their share of the memory, as far as each cell has it. */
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

/** Every way to pin a slice to the fewest cells that fit it, the fullest cells first. A fraction of a CPU takes one. */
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
