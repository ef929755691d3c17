import { expect, it } from 'vitest';
import { LeastTree } from '../../src/capacity/least-tree.ts';
import { Random } from '../simulation/random.ts';

it('finds the first item that is small enough, as a scan of a sorted list does', () => {
  const random = new Random(1);
  const tree = new LeastTree<{ serial: number; key: number; size: number[] }>((a, b) => a.key - b.key);
  const items = [];
  for (let serial = 0; serial < 1000; serial++) {
    const item = { serial, key: random.int(0, 20), size: [random.int(0, 50), random.int(0, 50)] };
    tree.insert(item);
    items.push(item);
    if (serial % 3 === 0) tree.remove(items.splice(random.int(0, items.length - 1), 1)[0]);
    const most = [random.int(0, 15), random.int(0, 15)];
    const admits = (size) => size[0] <= most[0] && size[1] <= most[1];
    const accepts = (each) => each.serial % 4 > 0;
    items.sort((a, b) => a.key - b.key || a.serial - b.serial);
    expect(tree.find(admits, accepts)).toBe(items.find((each) => admits(each.size) && accepts(each)));
  }
});
