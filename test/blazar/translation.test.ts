import { describe, expect, it } from 'vitest';
import { parseExpression, selectorOf } from '../../src/blazar/translation/expressions.ts';
import { parseFlavors } from '../../src/blazar/translation/flavors.ts';
import { ParseError } from '../../src/model/refusal.ts';
import { labelLookup, matches, parseSelector } from '../../src/model/values/selectors.ts';

const AWKWARD = 'a",name=b \\';
const HOSTS = [
  { name: 'a', cpu: 8, memory: 4096.5 * 2 ** 20, vram: '8', availability_zone: 'nova', note: AWKWARD },
  { name: 'b', cpu: 16, memory: 2 ** 33, vram: '10' },
  { name: 'c', cpu: 16, memory: 2 ** 33 },
];

function matching(expression) {
  const where = selectorOf(parseExpression(JSON.stringify(expression)), (id) =>
    id === '7' ? 'b' : undefined,
  );
  const selector = parseSelector(where);
  return HOSTS.filter((host) => matches(selector, labelLookup(host as never)))
    .map(({ name }) => name)
    .join('');
}

describe('a requirement expression', () => {
  it.each([
    ['matches any host when empty', [], 'abc'],
    ['compares numbers as numbers', ['>=', '$vram', '10'], 'b'],
    ['does not match a host without the property, even with !=', ['!=', '$vram', '8'], 'b'],
    ['compares a size as the host shows it', ['=', '$memory_mb', '4096'], 'a'],
    ['counts no fraction as more', ['>', '$memory_mb', '4096'], 'bc'],
    ['reads hypervisor_hostname as the name', ['!=', '$hypervisor_hostname', 'a'], 'bc'],
    ['finds a host by its id', ['==', '$id', '7'], 'b'],
    ['reads "null" as a built-in field that is not set', ['==', '$availability_zone', 'null'], 'bc'],
    ['keeps text as text', ['==', '$note', AWKWARD], 'a'],
    ['keeps every term of a nested and', ['and', ['and', ['>', '$vcpus', '8'], ['<=', '$vram', '10']]], 'b'],
  ])('%s', (_, expression, names) => {
    expect(matching(expression)).toBe(names);
  });

  it.each([
    [['or', ['==', '$vram', '8']]],
    [['and']],
    [['>=', '$memory_mb', 4096]],
    [['>=', '$memory_mb', '4Gi']],
    [['==', '$vram', '']],
    [['==', '$vram', '\0']],
    [['==', 'vram', '8']],
    [['==', '$a,b', '8']],
    [['<', '$note', 'text']],
    [['==', '$id', '8']],
    [{}],
  ])('is refused as %j', (expression) => {
    expect(() => matching(expression)).toThrow(ParseError);
  });
});

describe('flavors', () => {
  it.each([
    ['small', 'it is not JSON'],
    ['[]', 'expected an object'],
    ['{"small": {"resources": {"cpu": 0}}}', 'small.resources: it asks for nothing'],
    ['{"small": {"resources": {"memory": 2048}}}', 'small.resources.memory'],
  ])('are refused as %s', (text, cause) => {
    expect(() => parseFlavors(text)).toThrow(cause);
  });
});
