// A row of chips with which the user builds a selector from the providers' labels.
import type { VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { Label } from '../../client/index.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { type Requirement, type Selector, writeSelector } from '../../model/values/selectors.ts';
import { requirementText, tryParseSelector, valueText } from '../format/selector.ts';
import { countText, numberText } from '../format/text.ts';
import { Button } from './button.tsx';
import { Icon } from './icon.tsx';

const SEARCH_FROM_VALUES = 9;

interface LabelMenuProps {
  readonly label: Label;
  readonly chosen: readonly string[];
  readonly onChange: (chosen: readonly string[]) => void;
}

function Values({ label, chosen, onChange }: LabelMenuProps): VNode {
  const [search, setSearch] = useState('');
  const [atFirst] = useState(chosen);
  const isListed = (text: string): boolean => label.values.some(({ value }) => value === text);
  const isPartial = label.distinct > label.values.length;
  // The server lists only some values of a label that has many, so the typed text is offered too.
  const typed = isPartial && search.trim() !== '' ? [search.trim()] : [];
  const unlisted = [...new Set([...atFirst, ...chosen, ...typed])].filter((value) => !isListed(value));
  const options = [...label.values, ...unlisted.map((value) => ({ value, hosts: 0, pools: 0 }))].filter(
    ({ value }) => value.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const toggle = (value: string): void =>
    onChange(chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value]);
  return (
    <>
      {label.distinct >= SEARCH_FROM_VALUES && (
        <input
          class="input"
          type="search"
          aria-label={`Search ${label.key}`}
          placeholder={`Search ${countText(label.distinct, 'value')}`}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      <div class="label-values">
        {options.map(({ value, hosts, pools }) => (
          <label key={value} class="checkbox">
            <input type="checkbox" checked={chosen.includes(value)} onChange={() => toggle(value)} />
            <span>{valueText(value)}</span>
            {hosts + pools > 0 && <span class="muted">{numberText(hosts + pools)}</span>}
          </label>
        ))}
        {options.length === 0 && <p class="muted">No value has that in it.</p>}
      </div>
      <Button kind="quiet" isSmall onClick={() => onChange([])}>
        Any {label.key}
      </Button>
    </>
  );
}

/** A chip that opens a menu of one label's values. A provider matches if it has any of the ticked values. */
function LabelMenu(props: LabelMenuProps): VNode {
  const { key } = props.label;
  const id = useId();
  const chip = useRef<HTMLButtonElement>(null);
  const [isOpen, setOpen] = useState(false);
  const hasChoice = props.chosen.length > 0;
  const toggled = (event: Event): void => {
    const { left = 0, bottom = 0 } = chip.current?.getBoundingClientRect() ?? {};
    const { style } = event.currentTarget as HTMLElement;
    style.setProperty('--left', `${left}px`);
    style.setProperty('--top', `${bottom}px`);
    setOpen((event as ToggleEvent).newState === 'open');
  };
  return (
    <>
      <button ref={chip} type="button" class="chip" data-chosen={hasChoice || undefined} popovertarget={id}>
        <span>{hasChoice ? requirementText({ key, operator: 'in', values: props.chosen }) : key}</span>
        <Icon name="down" size={14} />
      </button>
      <fieldset id={id} class="label-menu" popover="auto" aria-label={key} onBeforeToggle={toggled}>
        {isOpen && <Values {...props} />}
      </fieldset>
    </>
  );
}

const FIRST_LABELS = 4;

interface LabelFilterProps {
  /** The labels to offer, from `client.labels()`. */
  readonly labels: readonly Label[];
  /** The current selector, such as the `where` in the URL. */
  readonly where: string;
  readonly onChange: (where: string) => void;
}

/**
 * Sorts the labels that make good filters first. Labels with one value come later, and labels that differ on
 * every provider come last.
 */
export function sortByUsefulness(labels: readonly Label[]): Label[] {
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

function RemovableChip({ text, onRemove }: { text: string; onRemove: () => void }): VNode {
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

/** Shows a menu for each label, and a removable chip for each requirement that no menu can express. */
export function LabelFilter({ labels, where, onChange }: LabelFilterProps): VNode | null {
  const [showsAll, setShowsAll] = useState(false);
  const parsed = tryParseSelector(where);
  const selector = parsed ?? [];
  if (labels.length === 0 && where === '') return null;
  const shown = sortByUsefulness(labels).filter(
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
        <RemovableChip
          key={requirementText(each)}
          text={requirementText(each)}
          onRemove={() => replace(each)}
        />
      ))}
      {!parsed && <RemovableChip text={`${where} (unreadable)`} onRemove={() => onChange('')} />}
      {(showsAll || shown.length < labels.length) && (
        <Button kind="quiet" isSmall onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Fewer labels' : countText(labels.length - shown.length, 'more label')}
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
