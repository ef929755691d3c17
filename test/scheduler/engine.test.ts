import { describe, expect, it } from 'vitest';
import { createLease } from '../../src/scheduler/commands/leases/create.ts';
import { decide } from '../../src/scheduler/engine.ts';
import { admin, alice, bob, host, lease, Site } from '../support/site.ts';

/** Stores a second lease on the very allocations of the first, as a bug in placement would. */
function bookTwice(site, reservation) {
  const first = site.call(createLease, alice, lease(100, 200, { reservations: [reservation] }));
  const draft = site.draft();
  const attempt = () => decide(draft, () => draft.put('leases', { ...first, id: draft.newId() }));
  return { draft, attempt };
}

describe('a decision that would overbook', () => {
  it.each([
    ['a whole host', {}],
    ['an amount', { resources: { cpu: 5 } }],
    ['one named GPU, though the total fits', { resources: { gpu: 1 } }],
  ])('fails and changes nothing: %s', (_, reservation) => {
    const site = new Site([host('h1', { resources: { cpu: 8, gpu: 4 } })]);
    const { draft, attempt } = bookTwice(site, reservation);
    expect(attempt).toThrow(/would overbook h1/);
    expect(draft.changes).toEqual([]);
    expect(site.state.records.leases.size).toBe(1);
  });

  it('is not mistaken for two slices that fit', () => {
    const site = new Site([host('h1')]);
    expect(bookTwice(site, { resources: { cpu: 4 } }).attempt).not.toThrow();
  });
});

describe('a what-if', () => {
  it('takes back the records that it wrote, even when it throws', () => {
    const site = new Site([host('h1')]);
    const draft = site.draft();
    const { seq, journal } = site.state;
    const ask = () => {
      createLease(draft, admin, lease(100, 200));
      createLease(draft, bob, lease(100, 200));
    };
    expect(() => journal.whatIf(ask)).toThrow();
    expect([site.state.seq, site.state.records.leases.size, draft.changes]).toEqual([seq, 0, []]);
  });

  it('undoes only its own steps when it is nested', () => {
    const { journal } = new Site().state;
    const undone: string[] = [];
    journal.whatIf(() => {
      journal.record(() => undone.push('outer'));
      journal.whatIf(() => {
        journal.record(() => undone.push('first'));
        journal.record(() => undone.push('second'));
      });
      expect(undone).toEqual(['second', 'first']);
    });
    expect(undone).toEqual(['second', 'first', 'outer']);
  });
});
