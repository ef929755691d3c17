import type { VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { Label } from '../../client/index.ts';
import { requirementText, valueText } from '../format/selector.ts';
import { counted, numberText } from '../format/words.ts';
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
  // A long label's list is not whole, so what is typed can be chosen too.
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
          placeholder={`Search ${counted(label.distinct, 'value')}`}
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

/** A chip that opens one label's values. Any of those that are ticked will do. */
export function LabelMenu(props: LabelMenuProps): VNode {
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
