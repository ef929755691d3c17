import fc from 'fast-check';
import type { Target } from './target.ts';

/** What has tripped parsers of any kind. */
export const AWKWARD_WORDS = [
  ...[
    ' ',
    '\n',
    '\t',
    '\0',
    '\u2028',
    '\u00a0',
    '\ud800',
    'İ',
    '０',
    '\u0301',
    '"',
    "'",
    '\\',
    ',',
    '.',
    '-',
    '[',
    '(',
    '{',
  ],
  ...[
    '0',
    '9',
    'a',
    '-1',
    '1e999',
    '1e-999',
    '9007199254740993',
    '9'.repeat(400),
    '__proto__',
    'constructor',
    '$&',
  ],
];

export const oneOf = (...texts: string[]): fc.Arbitrary<string> => fc.constantFrom(...texts);

/** The parts one after another. Text stands for itself. */
export function joined(...parts: (string | fc.Arbitrary<string>)[]): fc.Arbitrary<string> {
  return fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((texts) => texts.join(''));
}

export function listOf(item: fc.Arbitrary<string>, separator: string, maxLength = 4): fc.Arbitrary<string> {
  return fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
}

export function digits(min: number, max: number, width = 0): fc.Arbitrary<string> {
  return fc.integer({ min, max }).map((value) => String(value).padStart(width, '0'));
}

export const numeral = fc.oneof(
  { weight: 6, arbitrary: digits(0, 64) },
  joined(digits(0, 2000), oneOf('.', ','), digits(0, 9999)),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  fc.bigInt({ min: 0n, max: 10n ** 22n }).map(String),
  oneOf('1e999', '1e99', '-0', '9'.repeat(400)),
);

function wordsOf({ words }: Target): string[] {
  return [...words, ...AWKWARD_WORDS];
}

/** A few cuts, copies and insertions in valid text. */
function mutations(target: Target): fc.Arbitrary<string> {
  const edit = fc.record({
    at: fc.noBias(fc.nat()),
    cut: fc.constantFrom(0, 0, 1, 1, 2, 5, 1000),
    copies: fc.constantFrom(0, 0, 0, 2, 30),
    word: oneOf('', ...wordsOf(target)),
  });
  const valid = fc.oneof(oneOf(...target.samples), target.grammar);
  return fc.tuple(valid, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([first, edits]) =>
    edits.reduce((text, { at, cut, copies, word }) => {
      const start = at % (text.length + 1);
      const copied = text.slice(start, start + Math.min(cut, 5)).repeat(copies);
      return text.slice(0, start) + copied + word + text.slice(start + cut);
    }, first),
  );
}

export function inputsFor(target: Target): fc.Arbitrary<string> {
  return fc.oneof(
    { weight: 4, arbitrary: target.grammar },
    { weight: 4, arbitrary: mutations(target) },
    listOf(oneOf(...wordsOf(target)), '', 12),
    fc.string({ unit: 'binary' }),
  );
}

/** An input that can be made at any size. */
export interface Shape {
  readonly title: string;
  readonly make: (characters: number) => string;
}

export function repeated(unit: string, characters: number): string {
  return unit.repeat(Math.max(1, Math.floor(characters / unit.length)));
}

/** Pieces that differ, such as `k0=1`, `k1=1`, of about so many characters in all. */
export function numbered(piece: (index: number) => string, characters: number, separator = ''): string {
  const pieces = [];
  for (let left = characters; left > 0; left -= pieces.at(-1)!.length + separator.length)
    pieces.push(piece(pieces.length));
  return pieces.join(separator);
}

/** A long run of one or two words at some place in a sample, which is what makes a pattern backtrack or a stack overflow. */
export function runsFor(target: Target): fc.Arbitrary<Shape> {
  const word = oneOf(...wordsOf(target));
  const parts = fc.tuple(
    oneOf(...target.samples),
    fc.nat(),
    fc.oneof(word, word, joined(word, word)),
    oneOf('', '', '!'),
  );
  return fc.noBias(parts).map(([sample, at, unit, spoiler]) => {
    const start = at % (sample.length + 1);
    const [head, tail] = [sample.slice(0, start), spoiler + sample.slice(start)];
    return {
      title: [head.slice(-24), unit.slice(0, 24), tail.slice(0, 12)]
        .map((text) => JSON.stringify(text))
        .join(' … '),
      make: (characters) => head + repeated(unit, characters - sample.length - 1) + tail,
    };
  });
}
