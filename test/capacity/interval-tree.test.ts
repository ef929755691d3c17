import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { IntervalTree } from '../../src/capacity/interval-tree.ts';

const windows = fc
  .tuple(fc.integer({ min: 0, max: 200 }), fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constant(Infinity)))
  .map(([start, length]) => ({ start, end: start + length }));

const turns = fc.record({
  added: windows,
  removes: fc.option(fc.nat(), { freq: 2 }),
  query: windows,
  limit: fc.constantFrom(1, 3, Infinity),
});

function byId(a, b) {
  return a.id - b.id;
}

describe('an interval tree', () => {
  it('answers as a sorted list does, through inserts and removals', () => {
    const property = fc.property(fc.array(turns, { maxLength: 400, size: 'max' }), (script) => {
      const tree = new IntervalTree(byId);
      const list = [];
      for (const [id, { added, removes, query, limit }] of script.entries()) {
        list.push({ ...added, id });
        tree.insert({ ...added, id });
        list.sort((a, b) => a.start - b.start || byId(a, b));
        if (removes !== null) tree.remove(list.splice(removes % list.length, 1)[0]);
        const expected = list.filter(({ start, end }) => start < query.end && end > query.start);
        const found = tree.overlapping(query.start, query.end, limit);
        expect(found.map((item) => item.id).join()).toBe(
          expected
            .slice(0, limit)
            .map((item) => item.id)
            .join(),
        );
        expect([tree.size, tree.first()]).toEqual([list.length, list[0]]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('stays shallow when windows arrive in order', () => {
    let comparisons = 0;
    const tree = new IntervalTree((a, b) => {
      comparisons++;
      return byId(a, b);
    });
    for (let id = 0; id < 4096; id++) tree.insert({ start: 0, end: 1, id });
    expect(comparisons / 4096).toBeLessThan(13);
  });

  it('replaces an item among others with the same start', () => {
    const tree = new IntervalTree(byId);
    for (let id = 0; id < 5; id++) tree.insert({ start: 0, end: 1, id, name: 'old' });
    tree.replace({ start: 0, end: 1, id: 3, name: 'new' });
    expect(tree.overlapping(0, 1).map(({ name }) => name)).toEqual(['old', 'old', 'old', 'new', 'old']);
  });

  it('refuses to remove or replace what it does not hold', () => {
    expect(() => new IntervalTree(byId).replace({ start: 0, end: 1 })).toThrow('does not hold');
    expect(() => new IntervalTree(byId).remove({ start: 0, end: 1 })).toThrow('does not hold');
  });
});
