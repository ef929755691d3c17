import { describe, expect, it } from 'vitest';
import { aligned, asJson } from '../../src/terminal/output.ts';
import { shortened } from '../../src/terminal/text.ts';

describe('text in a terminal', () => {
  it('lines up wide and combining characters', () => {
    expect(
      aligned([
        ['学習', 'a'],
        ['e\u0301', 'b'],
        ['🚀', 'c'],
      ]),
    ).toEqual(['学習  a', 'e\u0301     b', '🚀    c']);
  });

  it('shows control characters in place of obeying them', () => {
    expect(aligned([['a\u001b[2J\n\u202eb']])).toEqual(['a\\u001b[2J\\u000a\\u202eb']);
  });

  it('keeps JSON exact while escaping what a terminal would obey', () => {
    const value = { name: 'a\u009b\u202e\n' };
    expect(asJson(value)).not.toMatch(/[\u009b\u202e]/);
    expect(JSON.parse(asJson(value))).toEqual(value);
  });

  it('shortens by columns, without splitting a character', () => {
    expect(shortened('学習学習', 6)).toBe('学習…');
  });
});
