import { expect, it } from 'vitest';
import { SortedList } from '../../src/capacity/sorted-list.ts';
import { Random } from '../simulation/random.ts';

const ascending = (a, b) => a - b;

it('agrees with a sorted array, as it grows to many runs and empties again', () => {
  const random = new Random(1);
  const list = new SortedList(ascending);
  const held = new Set<number>();
  const compare = () => {
    const sorted = [...held].sort(ascending);
    const [limit, bound] = [random.int(0, 3000), random.int(0, 5000)];
    expect(list.first()).toBe(sorted[0]);
    expect(list.leading(limit, (item) => item < bound)).toEqual(
      sorted.filter((item) => item < bound).slice(0, limit),
    );
  };
  for (let step = 0; step < 8000; step++) {
    const item = random.int(0, 4999);
    if (held.delete(item)) list.remove(item);
    else {
      held.add(item);
      list.insert(item);
    }
    if (step % 100 === 0) compare();
  }
  for (const item of held) {
    held.delete(item);
    list.remove(item);
    if (held.size % 100 === 0) compare();
  }
});

it('refuses to remove what it does not hold', () => {
  const list = new SortedList(ascending);
  expect(() => list.remove(1)).toThrow('does not hold');
  list.insert(2);
  for (const item of [1, 3]) expect(() => list.remove(item)).toThrow('does not hold');
});
