import './label-filter.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Label } from '../../client/index.ts';
import { sortedBy } from '../../model/values/lists.ts';
import type { Requirement, Selector } from '../../model/values/selectors.ts';
import { requirementText, selectorIn, writeSelector } from '../format/selector.ts';
import { counted } from '../format/words.ts';
import { Button } from './button.tsx';
import { Icon } from './icon.tsx';
import { LabelMenu } from './label-menu.tsx';

const FIRST_LABELS = 4;

interface LabelFilterProps {
  /** From `client.labels()`. */
  readonly labels: readonly Label[];
  /** A selector, such as the address's `where`. */
  readonly where: string;
  readonly onChange: (where: string) => void;
}

/** Last come those that differ on every provider, and before them those with one value. */
export function byUsefulness(labels: readonly Label[]): Label[] {
  return sortedBy(labels, ({ distinct, hosts, pools }) => [
    Number(distinct > 2 && distinct === hosts + pools),
    Number(distinct === 1),
    -hosts,
    distinct,
  ]);
}

function choiceOf(
  selector: Selector,
  key: string,
): (Requirement & { values: readonly string[] }) | undefined {
  const found = selector.find((each) => each.key === key && each.operator === 'in');
  return found && 'values' in found ? found : undefined;
}

function Removable({ text, onRemove }: { text: string; onRemove: () => void }): VNode {
  return (
    <button
      type="button"
      class="chip"
      data-chosen
      aria-label={`Remove the filter ${text}`}
      onClick={onRemove}
    >
      <span>{text}</span>
      <Icon name="close" size={14} />
    </button>
  );
}

/** A menu for each label. What a selector asks beyond those is kept, and shown in words. */
export function LabelFilter({ labels, where, onChange }: LabelFilterProps): VNode | null {
  const [showsAll, setShowsAll] = useState(false);
  const parsed = selectorIn(where);
  const selector = parsed ?? [];
  if (labels.length === 0 && where === '') return null;
  const shown = byUsefulness(labels).filter(
    ({ key }, index) => showsAll || index < FIRST_LABELS || choiceOf(selector, key),
  );
  const others = selector.filter((each) => !shown.some(({ key }) => choiceOf(selector, key) === each));
  const replace = (old: Requirement | undefined, added: Selector = []): void =>
    onChange(writeSelector([...selector.filter((each) => each !== old), ...added]));
  return (
    <fieldset class="label-filter row" aria-label="Filters">
      {shown.map((label) => {
        const { key } = label;
        const choice = choiceOf(selector, key);
        return (
          <LabelMenu
            key={key}
            label={label}
            chosen={choice?.values ?? []}
            onChange={(values) => replace(choice, values.length > 0 ? [{ key, operator: 'in', values }] : [])}
          />
        );
      })}
      {others.map((each) => (
        <Removable key={requirementText(each)} text={requirementText(each)} onRemove={() => replace(each)} />
      ))}
      {!parsed && <Removable text={`${where} (unreadable)`} onRemove={() => onChange('')} />}
      {(showsAll || shown.length < labels.length) && (
        <Button kind="quiet" isSmall onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Fewer labels' : counted(labels.length - shown.length, 'more label')}
        </Button>
      )}
      {selector.length > 1 && (
        <Button kind="quiet" isSmall onClick={() => onChange('')}>
          Clear filters
        </Button>
      )}
    </fieldset>
  );
}
