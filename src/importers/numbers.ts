export type DecimalMark = '.' | ',';

/** A number as a person typed it, before anyone knows which of `.` and `,` is their decimal mark. */
export interface Numeral {
  /** Its value in plain digits, for each decimal mark with which it can be read. `1,024` has two readings. */
  readonly readings: ReadonlyMap<DecimalMark, string>;
  /** The text after the digits, such as `GB` or `cores`. */
  readonly unit: string;
}

const LONGEST_NUMERAL = 64;
const NUMERAL = /^(?:\+|([-−]))?([\d.,](?:[\d.,'’ _]*\d)?)(e[+-]?\d{1,2})? ?(\p{L}*)$/iu;
const FULL_WIDTH = /[！-～]/g;
const DIGITS_BY_MARK = [
  ['.', /^(\d*|[1-9]\d{0,2}(?:[,'’ _]\d{3})+)(?:\.(\d+))?$/],
  [',', /^(\d*|[1-9]\d{0,2}(?:[.'’ _]\d{3})+)(?:,(\d+))?$/],
] as const;
const PLAIN = new Intl.NumberFormat('en', { useGrouping: false, maximumFractionDigits: 20 });

export function readNumeral(text: string): Numeral | undefined {
  const [, minus, digits, exponent, unit = ''] =
    (text.length <= LONGEST_NUMERAL &&
      NUMERAL.exec(text.replace(FULL_WIDTH, (character) => character.normalize('NFKC')))) ||
    [];
  if (digits === undefined) return undefined;
  const readings = new Map<DecimalMark, string>();
  for (const [mark, pattern] of DIGITS_BY_MARK) {
    const [, whole, fraction] = pattern.exec(digits) ?? [];
    if (whole === undefined) continue;
    const plain = `${minus ? '-' : ''}${whole.replace(/\D/g, '') || '0'}${fraction ? `.${fraction}` : ''}`;
    readings.set(mark, exponent ? PLAIN.format(Number(plain + exponent)) : plain);
  }
  return readings.size > 0 ? { readings, unit } : undefined;
}

/** Returns a numeral's value, or undefined if that depends on a decimal mark that is not known. */
export function plainDigits({ readings }: Numeral, mark: DecimalMark | undefined): string | undefined {
  const values = new Set(readings.values());
  return values.size === 1 ? [...values][0] : mark && readings.get(mark);
}

/**
 * Returns the decimal marks that the cells prove. `1,5` proves a comma, `1,024.5` proves a point, and `1,024`
 * proves neither.
 */
export function provenMarks(cells: Iterable<string>): DecimalMark[] {
  const marks = new Set<DecimalMark>();
  for (const cell of cells) {
    const readings = readNumeral(cell)?.readings;
    if (readings?.size === 1) for (const mark of readings.keys()) marks.add(mark);
  }
  return [...marks];
}
