import { describe, expect, test } from 'vitest';
import { decodeText } from '../../src/importers/decode.ts';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const windows1252 = (text) => Buffer.from(text.replace('€', '\x80').replace('’', '\x92'), 'latin1');

describe.each([
  ['UTF-8', 'UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a byte order mark', 'UTF-8', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', 'UTF-16', utf16],
  ['UTF-16BE', 'UTF-16', (text) => utf16(text).swap16()],
  ['Windows-1252', 'Windows-1252', windows1252],
])('a file in %s reads right', (_, encoding, encode) => {
  test.each(['Zürich', 'café', 'Ås', 'São Paulo', '5 €', 'O’Neil'])(
    'when it is short and holds %s',
    (site) => {
      const text = `name,site\nn1,${site}`;
      expect(decodeText(encode(text))).toEqual({ text, encoding });
    },
  );

  test.each([5, 30_000])('when its first accent comes after %i rows', (rows) => {
    const text = `name,cpu,site\n${'node1,8,Paris\n'.repeat(rows)}node2,8,Zürich\n`;
    expect(decodeText(encode(text))).toEqual({ text, encoding });
  });
});

test.each(['name\nn1', 'BMC,name\n10.0.0.1,Zürich', 'name\n東京'])('%j reads as UTF-8', (text) => {
  expect(decodeText(Buffer.from(text))).toEqual({ text, encoding: 'UTF-8' });
});

test('a file whose bytes contradict its byte order mark is refused', () => {
  const bytes = Buffer.concat([Buffer.from('\ufeffname\n'), windows1252('Zürich\n')]);
  expect(() => decodeText(bytes)).toThrow(/damaged/);
});
