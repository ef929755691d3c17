import type { VNode } from 'preact';
import { isByteClass } from '../../../model/values/amounts.ts';
import { type Amounts, amountIn, classTitle, GIB, inClassOrder, quantityText } from '../../format/amounts.ts';
import { TextField } from '../../parts/field.tsx';

/** What is typed, by class. Bytes are typed in GiB. */
type Typed = ReadonlyMap<string, string>;

function unitOf(className: string): number {
  return isByteClass(className) ? GIB : 1;
}

export function typedFrom(amounts: Amounts): Typed {
  return new Map(
    Object.entries(amounts).map(([name, amount]) => [
      name,
      String(Math.floor(Number(((amount / unitOf(name)) * 1000).toFixed(6))) / 1000),
    ]),
  );
}

export function amountsFrom(typed: Typed): Amounts {
  const amounts = Array.from(typed, ([name, text]): [string, number] => [
    name,
    isByteClass(name) ? Math.floor(Number(text) * GIB) : Number(text),
  ]);
  return Object.fromEntries(amounts.filter(([, amount]) => amount > 0));
}

interface AmountFieldsProps {
  /** What the provider has. */
  readonly size: Amounts;
  readonly typed: Typed;
  readonly onChange: (typed: Typed) => void;
}

export function AmountFields({ size, typed, onChange }: AmountFieldsProps): VNode {
  return (
    <div class="timeline-amounts">
      {inClassOrder(Object.keys(size)).map((name) => (
        <TextField
          key={name}
          label={classTitle(name) + (isByteClass(name) ? ', GiB' : '')}
          hint={`of ${quantityText(name, amountIn(size, name))}`}
          type="number"
          min={0}
          step="any"
          value={typed.get(name) ?? ''}
          onChange={(text) => onChange(new Map(typed).set(name, text))}
        />
      ))}
    </div>
  );
}
