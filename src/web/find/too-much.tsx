import type { VNode } from 'preact';
import { isByteClass } from '../../model/values/amounts.ts';
import { amountText, GIB } from '../format/amounts.ts';
import { counted } from '../format/words.ts';
import { Button } from '../parts/button.tsx';
import { Notice } from '../parts/notice.tsx';
import type { Findings } from './search.ts';
import { classIn } from './stock.ts';
import type { Wish } from './wish.ts';

interface Excess {
  readonly cause: string;
  /** The most that there is, in words, and as the form would say it. */
  readonly most: string;
  readonly changes: Partial<Wish>;
}

/** What a need asks beyond the hardware that it selects, so that no other time would help. */
export function excessIn({ need: { kind, count, resources = {} }, matching }: Findings): Excess | undefined {
  if (kind === 'gpu' || kind === 'hosts') {
    const total = kind === 'hosts' ? matching.hosts : (classIn(matching, 'gpu')?.total ?? 0);
    if (total === 0 || count <= total) return undefined;
    const most = kind === 'hosts' ? counted(total, 'host') : amountText('gpu', total);
    return { cause: `What matches comes to ${most} in all.`, most, changes: { count: String(total) } };
  }
  const [name, largest] =
    Object.entries(resources)
      .map(([name, amount]) => [name, classIn(matching, name)?.largest ?? Infinity, amount] as const)
      .find(([, largest, amount]) => amount > largest) ?? [];
  if (name === undefined || largest === undefined) return undefined;
  const most = amountText(name, largest);
  const typed = String(isByteClass(name) ? Math.floor((largest / GIB) * 100) / 100 : largest);
  const remark = kind === 'cpu' ? ' To use several hosts, ask for more copies.' : '';
  return {
    cause: `It must come from one place, and the largest that matches has ${most}.${remark}`,
    most,
    changes: { [kind === 'cpu' ? name : 'amount']: typed },
  };
}

export function TooMuch({
  excess,
  onChange,
}: {
  excess: Excess;
  onChange: (changes: Partial<Wish>) => void;
}): VNode {
  return (
    <Notice tone="warn" isAlert title="That is more than there is">
      <p>{excess.cause}</p>
      <div class="row">
        <Button onClick={() => onChange(excess.changes)}>Take {excess.most} instead</Button>
      </div>
    </Notice>
  );
}
