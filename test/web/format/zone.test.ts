import { expect, test } from 'vitest';
import { instantOf } from '../../../src/web/format/time.ts';
import { Zone } from '../../../src/web/format/zone.ts';
import { START } from '../../support/ledger.ts';

test.each([
  ['Europe/Paris', '2027-03-28T01:59', '2027-03-28T00:59:00Z'],
  ['Europe/Paris', '2027-03-28T03:00', '2027-03-28T01:00:00Z'],
  ['Europe/Paris', '2027-10-31T02:30', '2027-10-31T00:30:00Z'],
  ['America/St_Johns', '2027-01-01T00:00', '2027-01-01T03:30:00Z'],
  ['Pacific/Kiritimati', '2027-01-01T00:00', '2026-12-31T10:00:00Z'],
  ['UTC', '2027-01-01T00:00', '2027-01-01T00:00:00Z'],
])('in %s, %s is read as %s and written back', (name, local, instant) => {
  const zone = new Zone(name, () => START);
  expect(instantOf(zone.fromInput(local)!)).toBe(instant);
  expect(zone.toInput(instant)).toBe(local);
});

test.each(['2027-03-28T02:30', '2027-02-30T09:00', '2027-03-01', ''])('"%s" is no time in Paris', (local) => {
  expect(new Zone('Europe/Paris', () => START).fromInput(local)).toBeUndefined();
});

test('the hour that a clock change repeats says which it is', () => {
  const zone = new Zone('Europe/Paris', () => Date.parse('2027-10-01') / 1000);
  expect(zone.window('2027-10-31T00:30:00Z', '2027-10-31T01:30:00Z')).toBe(
    'Sun 31 Oct, 02:30 CEST – 02:30 CET',
  );
  expect(zone.window('2027-10-30T23:30:00Z', '2027-10-31T02:00:00Z')).toBe('Sun 31 Oct, 01:30 – 03:00');
});
