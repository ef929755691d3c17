import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';

const QUANTITY = /^\+?(\d+(?:\.\d*)?|\.\d+)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_PREFIXES = 'num kMGTPE';
/** Far above Kubernetes' own 2⁶³, and far below where a sum of them would overflow. */
const TOO_LARGE = 1e30;

/** The value of a Kubernetes quantity: `7910m`, `30770604Ki`, `129e6`. */
export function readQuantity(text: string | number): number {
  const [, digits, binary, decimal, exponent = 0] = QUANTITY.exec(String(text).trim()) ?? [];
  if (digits === undefined)
    throw new ParseError(`${quote(text)} is not a Kubernetes quantity; write it like 8, 500m or 64Gi`);
  const value = binary
    ? Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : Number(`${digits}e${decimal ? 3 * (DECIMAL_PREFIXES.indexOf(decimal) - 3) : exponent}`);
  if (value < TOO_LARGE) return value;
  throw new ParseError(`${quote(text)} is too large; check its digits and its unit`);
}
