import { ParseError } from '../../model/refusal.ts';
import { quote } from '../problems.ts';

const QUANTITY = /^\+?(\d+\.?\d*|\.\d+)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_PREFIXES = 'num kMGTPE';

/** The value of a Kubernetes quantity: `7910m`, `30770604Ki`, `129e6`. */
export function readQuantity(text: string | number): number {
  const [, digits, binary, decimal, exponent = 0] = QUANTITY.exec(String(text).trim()) ?? [];
  if (digits === undefined)
    throw new ParseError(`${quote(text)} is not a Kubernetes quantity; write it like 8, 500m or 64Gi`);
  if (binary) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  return Number(`${digits}e${decimal ? 3 * (DECIMAL_PREFIXES.indexOf(decimal) - 3) : exponent}`);
}
