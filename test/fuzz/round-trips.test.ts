import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cursorAt, serialOf } from '../../src/api/http/paging.ts';
import { date, formatStamp } from '../../src/blazar/translation/dates-and-ids.ts';
import { expressionOf, parseExpression, selectorOf } from '../../src/blazar/translation/expressions.ts';
import { parseTypedTime } from '../../src/cli/flags/time.ts';
import { expandHostRanges } from '../../src/importers/host-ranges.ts';
import { formatDuration, isoDuration, parseDuration } from '../../src/model/time/durations.ts';
import { formatInstant, parseMoment } from '../../src/model/time/instants.ts';
import { formatAmount, parseAmount, plainAmount } from '../../src/model/values/amounts.ts';
import { parseSelector, quoteValue } from '../../src/model/values/selectors.ts';
import { Clock } from '../../src/terminal/clock.ts';
import { parseTypedDuration } from '../../src/terminal/flags.ts';
import { read } from '../importers/support.ts';
import { AWKWARD_WORDS, listOf, oneOf } from './inputs.ts';
import { PATIENCE, runs } from './runs.ts';

const between = (min: number, max: number) => fc.bigInt({ min: BigInt(min), max: BigInt(max) }).map(Number);
const anyText = fc.oneof(fc.string({ unit: 'binary' }), listOf(oneOf(...AWKWARD_WORDS), ''));
const LAST_SECOND = Date.UTC(9999, 11, 31, 23, 59, 59) / 1000;

function forAll<T>(values: fc.Arbitrary<T>, check: (value: T) => void) {
  fc.assert(fc.property(values, check), runs(100));
}

describe('what is written reads back the same', PATIENCE, () => {
  test('a duration', () => {
    forAll(between(0, 1e10), (seconds) => {
      expect(parseDuration(isoDuration(seconds))).toBe(seconds);
      expect(parseTypedDuration(formatDuration(seconds))).toBe(seconds);
    });
  });

  test('an instant, and a date of Blazar', () => {
    forAll(between(0, LAST_SECOND), (seconds) => {
      expect(parseMoment(formatInstant(seconds))).toBe(seconds);
      expect(date.parse(formatStamp(seconds).slice(0, -3))).toBe(seconds - (seconds % 60));
    });
  });

  test('a time that the CLI shows, also around a change of the clocks', () => {
    const changes = ['2027-03-28T01:00Z', '2027-10-31T01:00Z', '2027-04-03T15:00Z', '2027-11-07T06:00Z'];
    const near = fc
      .tuple(oneOf(...changes), between(-7200, 7200))
      .map(([change, off]) => Date.parse(change) / 1000 + off);
    const zone = oneOf('UTC', 'Europe/Paris', 'Australia/Lord_Howe', 'America/New_York', 'Asia/Kathmandu');
    forAll(fc.tuple(fc.oneof(near, between(1e9, 4e9)), zone), ([seconds, timeZone]) => {
      const clock = new Clock(1.8e9, timeZone);
      expect(parseTypedTime(clock.local(seconds), clock)).toBe(seconds);
      expect(parseTypedTime(clock.typed(seconds), clock)).toBe(seconds);
    });
  });

  test('an amount in a reply, and within its rounding a size that is shown', () => {
    forAll(fc.tuple(between(0, 1e15), between(2 ** 20, 2 ** 52)), ([thousandths, bytes]) => {
      expect(parseAmount('cpu', plainAmount('cpu', thousandths))).toBe(thousandths);
      expect(parseAmount('memory', plainAmount('memory', bytes))).toBe(bytes);
      expect(Math.abs(parseAmount('memory', formatAmount('memory', bytes)) / bytes - 1)).toBeLessThan(0.0051);
    });
  });

  test('any value in a selector', () => {
    forAll(anyText, (value) => {
      expect(parseSelector(`a=${quoteValue(value)},b notin (${quoteValue(value)})`)).toEqual([
        { key: 'a', operator: 'in', values: [value] },
        { key: 'b', operator: 'notin', values: [value] },
      ]);
    });
  });

  test('an expression of Blazar, by way of a selector', () => {
    const value = anyText.filter((text) => text !== '' && text.isWellFormed() && !text.includes('\0'));
    const term = fc.oneof(
      fc.tuple(oneOf('==', '!='), oneOf('$rack', '$hypervisor_hostname'), value),
      fc.tuple(
        oneOf('<', '>='),
        oneOf('$vcpus', '$memory_mb', '$local_gb', '$vram'),
        between(0, 1e6).map(String),
      ),
    );
    forAll(fc.array(term, { minLength: 1, maxLength: 2 }), (terms) => {
      const comparisons = parseExpression(JSON.stringify(['and', ...terms]));
      expect(parseExpression(expressionOf(selectorOf(comparisons, () => undefined)))).toEqual(comparisons);
    });
  });

  test('a cursor', () => {
    forAll(between(0, 1e15 - 1), (serial) => {
      expect(serialOf('jobs', cursorAt('jobs', serial))).toBe(serial);
    });
  });

  test('a range of hosts', () => {
    forAll(fc.tuple(between(0, 999), between(1, 20), between(1, 4)), ([first, count, width]) => {
      const numbers = Array.from({ length: count }, (_, index) => String(first + index).padStart(width, '0'));
      const names = numbers.map((number) => `n${number}.lab`);
      for (const list of [`n[${numbers[0]}-${numbers.at(-1)}].lab`, `n[${numbers}].lab`, names.join()])
        expect(expandHostRanges(list, 20)).toEqual(names);
    });
  });

  test('an inventory, whatever separates its cells', () => {
    const note = listOf(oneOf('a', 'é', ',', ';', '|', '"', "'", 'b c', '#', '\\', '=1'), '');
    const hosts = fc.array(fc.tuple(between(1, 999), note), { minLength: 1, maxLength: 3 });
    forAll(fc.tuple(hosts, oneOf(',', ';', '\t', '|')), ([rows, separator]) => {
      const cells = rows.map(([cpu, text], index) => [`n${index}`, cpu, `"${text.replaceAll('"', '""')}"`]);
      const file = [['name', 'cpu', 'remark'], ...cells].map((row) => row.join(separator)).join('\r\n');
      expect(
        read(file).entries.map(({ resources, labels }) => [resources.cpu! / 1000, labels.remark]),
      ).toEqual(rows);
    });
  });
});
