import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { labelLookup, matches, parseSelector, quoteValue } from '../../../src/model/values/selectors.ts';
import { host, Site } from '../../support/site.ts';

const labels = {
  model: 'A100',
  rack: 'r1',
  vram: 80,
  slots: '9',
  cpu_model: 'Xeon Gold 6130',
  fast: true,
  os: '22.04',
};
const site = new Site([host('gpu01', { resources: { cpu: 64, memory: '512Gi' }, labels })]);

describe('a selector', () => {
  it.each([
    '',
    'model=A100,rack in (r1,r2),vram>=40,!broken,cpu_model="Xeon Gold 6130"',
    ' model == A100 , rack notin ( r2 ) ',
    'model',
    'name=gpu01',
    'memory>=256Gi,memory=512Gi,cpu=64,cpu<64.5',
    'vram=80,vram=80.0,vram<=80,vram>9',
    'slots<10,slots=9',
    'fast=true',
    'os=22.04',
    'zone!=a,zone notin (a),!zone',
    '!constructor,!__proto__',
  ])('%j matches', (where) => {
    expect(site.state.inventory.matching(where)).toHaveLength(1);
  });

  it.each([
    'model=a100',
    'model=A100,rack=r2',
    'model!=A100',
    '!model',
    'model>1',
    'vram>80',
    'vram<80',
    'slots>10',
    'os=22.040',
    'name in (gpu02)',
    'zone',
    'zone=a',
    'zone in (a)',
    'zone<1',
    'gpu>=0',
    'constructor',
  ])('%j does not match', (where) => {
    expect(site.state.inventory.matching(where)).toHaveLength(0);
  });

  it.each([
    ['model=A100,', 'expected a key at the end'],
    ['cpu_model=Xeon Gold', 'at "Gold"'],
    ['rack in r1', 'expected "("'],
    ['rack in (r1', 'expected "," or ")"'],
    ['rack in ()', 'expected a value'],
    ['model="A100', 'a selector looks like'],
    ['vram>=lots', 'needs a number'],
    ['a'.repeat(5000), 'selectorLength'],
  ])('that cannot be read says why (%#)', (where, cause) => {
    expect(() => parseSelector(where)).toThrow(cause);
  });

  it('finds any text that was quoted for it', () => {
    const property = fc.property(fc.string(), (value) =>
      matches(parseSelector(`key=${quoteValue(value)}`), labelLookup({ key: value })),
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
