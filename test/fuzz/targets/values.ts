import fc from 'fast-check';
import { cursorAt, serialOf } from '../../../src/api/http/paging.ts';
import { expressionOf, parseExpression, selectorOf } from '../../../src/blazar/translation/expressions.ts';
import { parseReservation } from '../../../src/cli/flags/reserve.ts';
import { numaCell } from '../../../src/cli/flags/resources.ts';
import { expandHostRanges } from '../../../src/importers/host-ranges.ts';
import { readQuantity } from '../../../src/importers/kubernetes-node.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { parseAmount } from '../../../src/model/values/amounts.ts';
import { parseSelector } from '../../../src/model/values/selectors.ts';
import { digits, joined, listOf, numeral, oneOf, repeated } from '../inputs.ts';
import type { Target } from '../target.ts';

/** Linux's bound on one argument of a command. */
export const ARGUMENT_CHARACTERS = 2 ** 17;
const HEADER_CHARACTERS = 2 ** 14;

export const amount = joined(numeral, oneOf('', '', 'm', 'Gi', ' GB', 'k', 'Pi', 'E', 'e3'));
const key = oneOf('model', 'name', 'cpu', 'memory', 'a.b/c', 'in', 'é', '__proto__');
const value = fc.oneof(amount, oneOf('A100', '""', '"a, b"', "'it\\'s'"));
const selector = listOf(
  fc.oneof(
    joined(oneOf('', '!'), key),
    joined(key, oneOf('=', '==', '!=', '<', '<=', '>', ' >= '), value),
    joined(key, oneOf(' in (', ' notin('), listOf(value, ','), ')'),
  ),
  ',',
);

const span = fc.oneof(digits(0, 99, 2), joined(digits(0, 9), '-', digits(5, 40)), joined('1-', numeral));
export const hostList = listOf(
  listOf(fc.oneof(oneOf('gpu', 'r', '-n'), joined('[', listOf(span, ',', 2), ']')), ''),
  ',',
  2,
);

const { term } = fc.letrec((tie) => ({
  term: fc.oneof(
    { depthSize: 'small' },
    fc.tuple(
      oneOf('==', '=', '!=', '<', '<=', '>', '>=', 'in'),
      oneOf(
        '$vcpus',
        '$memory_mb',
        '$local_gb',
        '$id',
        '$hypervisor_hostname',
        '$rack',
        '$constructor',
        'rack',
      ),
      fc.oneof(numeral, oneOf('null', 'r1', '"\\'), fc.string(), fc.jsonValue({ maxDepth: 1 })),
    ),
    fc.array(tie('term'), { maxLength: 3 }).map((terms) => ['and', ...terms]),
  ),
}));

export const VALUES: Target[] = [
  {
    name: 'selectors',
    parse: (text) => [parseSelector(text), expressionOf(text)],
    samples: [
      'model=A100,rack in (r1,r2),vram>=40Gi,!broken',
      'cpu_model="Xeon \\"Gold\\"", zone notin (\'a\')',
    ],
    words: ['=', '!=', '>', '!', ' in ', ')', 'a,', 'a=1,', '\\"'],
    grammar: selector,
    mostCharacters: BOUNDS.selectorLength,
  },
  ...['cpu', 'memory'].map((className) => ({
    name: `amounts of ${className}`,
    parse: (text: string) => parseAmount(className, text),
    samples: ['64Gi', '1.5 GB', ' 0 '],
    words: ['Ki', 'm', 'e', '+'],
    grammar: amount,
    mostCharacters: BOUNDS.bodyBytes,
  })),
  {
    name: 'Kubernetes quantities',
    parse: readQuantity,
    samples: ['7910m', '30770604Ki', '1.29e6'],
    words: ['Ei', 'E', 'n', 'e+'],
    grammar: amount,
    mostCharacters: BOUNDS.bodyBytes,
  },
  {
    name: 'cursors',
    parse: (text) => serialOf('leases', text),
    samples: [cursorAt('leases', 1234)],
    words: ['=', '_', 'JTI1', 'JUZG'],
    grammar: fc.oneof(
      fc.tuple(oneOf('leases', 'jobs'), numeral).map(([list, position]) => cursorAt(list, position)),
      joined('leases%2F', oneOf('%', '%FF', '%ED%A0%80', '1', '')).map(btoa),
    ),
    mostCharacters: HEADER_CHARACTERS,
  },
  {
    name: 'Blazar expressions',
    parse: (text) =>
      parseSelector(selectorOf(parseExpression(text), (id) => (id === '1' ? 'h1' : undefined))),
    samples: ['["and", [">=", "$vcpus", "8"], ["==", "$rack", "r1"], ["!=", "$id", "1"]]', '[]'],
    words: [']', '["and",', '["<","$a","1"],', 'null', '$', '\\u0000'],
    grammar: term.map((each) => JSON.stringify(each)),
    mostCharacters: BOUNDS.textLength,
    extremes: { nested: (size) => `${'["and",'.repeat(size >> 3)}["=","$a","b"]${']'.repeat(size >> 3)}` },
  },
  {
    name: 'host ranges',
    parse: (text) => expandHostRanges(text, BOUNDS.providersPerRequest),
    samples: ['login,r[1-2]n[01-04,7].lab', 'n[1-2000]'],
    words: [']', '[1]', '[1-9]', '[1-999999999999999]', '1,', '–'],
    grammar: hostList,
    mostCharacters: 10_000,
    extremes: { 'many names of many parts': (size) => `n[1-20000]${repeated('[1]', size - 10)}` },
  },
  {
    name: 'NUMA cells',
    parse: numaCell,
    samples: ['0-15, 32-47:256Gi'],
    words: [':', '0-99999,', '1,'],
    grammar: joined(listOf(span, ','), ':', amount),
    mostCharacters: ARGUMENT_CHARACTERS,
  },
  {
    name: '--reserve',
    parse: parseReservation,
    samples: [
      '2 hosts where model="H 100",rack in (a, b) apart rack standby',
      '4 x cpu=8, memory=32Gi items gpu=0,1',
    ],
    words: [' x ', '=', ' where ', ' items ', ' where a', ' prefer ', '\\"', ')', ' a=1'],
    grammar: joined(
      oneOf('', '2 ', '3 x ', '0 '),
      fc.oneof(oneOf('hosts'), listOf(joined(key, '=', amount), ',')),
      fc.oneof(
        joined(oneOf(' where ', ' prefer ', ' items ', ' apart '), selector),
        oneOf('', ' numa', ' exact'),
      ),
    ),
    mostCharacters: 16_384,
  },
];
