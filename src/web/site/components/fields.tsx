// Fields that several of the Site view's forms use: a choice of hosts, and a list of names with values.
import type { VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from '../../components/button.tsx';
import { type Option, Options, TextField } from '../../components/field.tsx';
import { LabelFilter } from '../../components/label-filter.tsx';
import { useMistake } from '../../components/mistakes.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import type { Pair } from './form-values.ts';

/** A choice of hosts. They must match the selector, and have one of the names if any are typed. */
export interface HostChoice {
  readonly names: string;
  readonly where: string;
}

export function HostsField(props: { value: HostChoice; onChange: (value: HostChoice) => void }): VNode {
  const { value, onChange } = props;
  const [isAboutOne] = useState(value.names !== '');
  const { data } = useLoad((signal) => client.labels({}, { signal }), []);
  return (
    <div class="stack tight">
      <TextField
        label="Hosts"
        path="where"
        placeholder={value.where ? 'All that match the filters' : 'All of them'}
        hint="Names or ranges, such as login, gpu[01-08]."
        value={value.names}
        onChange={(names) => onChange({ ...value, names })}
      />
      {!isAboutOne && (
        <LabelFilter
          labels={data?.labels ?? []}
          where={value.where}
          onChange={(where) => onChange({ ...value, where })}
        />
      )}
    </div>
  );
}

interface CellProps {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly options: readonly Option[] | undefined;
  readonly placeholder: string;
  readonly list?: string;
}

function Cell({ label, value, onChange, options, placeholder, list }: CellProps): VNode {
  const shared = { class: 'input', 'aria-label': label, value };
  return options ? (
    <select {...shared} onChange={(event) => onChange(event.currentTarget.value)}>
      <Options options={options} />
    </select>
  ) : (
    <input
      {...shared}
      type="text"
      placeholder={placeholder}
      list={list as string}
      autocomplete="off"
      autocapitalize="off"
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

interface PairsProps {
  readonly label: string;
  readonly hint?: string;
  /** The map's name in the API, as for a `Field`. */
  readonly path?: string;
  /** The titles of the two columns, such as `Label` and `Value`. */
  readonly titles: Pair;
  /** The word for a row on the "Add a …" button. The default is the first column's title. */
  readonly noun?: string;
  readonly value: readonly Pair[];
  readonly onChange: (pairs: readonly Pair[]) => void;
  /** Names to suggest. The user may also type another. */
  readonly suggestions?: readonly string[];
  /** If `names` or `values` is given, that column is a drop-down instead of a text field. */
  readonly names?: readonly Option[];
  readonly values?: readonly Option[];
}

/** Edits a map, with one row for each name. */
export function PairsField(props: PairsProps): VNode {
  const { label, hint, titles, noun, value: pairs, onChange, suggestions, names, values } = props;
  const list = useId();
  const [mistake, clearMistake] = useMistake(props.path);
  const rows = useRef<HTMLDivElement>(null);
  const count = useRef(pairs.length);
  // The focus moves to a row that was added, or to the add button after a row was removed.
  useLayoutEffect(() => {
    const [lastRow, adder] = [...(rows.current?.children ?? [])].slice(-2);
    const target = pairs.length > count.current ? lastRow : (adder ?? lastRow);
    if (pairs.length !== count.current) target?.querySelector<HTMLElement>('input, select, button')?.focus();
    count.current = pairs.length;
  }, [pairs.length]);
  const unused = names?.find((option) => pairs.every(([name]) => name !== option.value));
  return (
    <fieldset aria-describedby={`${list}-note`} onInput={clearMistake}>
      <legend class="field-label">{label}</legend>
      <div class="stack tight" ref={rows}>
        {pairs.map(([name, value], index) => (
          <div key={index} class="site-pair">
            <Cell
              label={`${titles[0]} ${index + 1}`}
              placeholder={titles[0]}
              value={name}
              options={names}
              list={list}
              onChange={(typed) => onChange(pairs.with(index, [typed, value]))}
            />
            <Cell
              label={`${titles[1]} of ${name || `row ${index + 1}`}`}
              placeholder={titles[1]}
              value={value}
              options={values}
              onChange={(typed) => onChange(pairs.with(index, [name, typed]))}
            />
            <Button
              kind="quiet"
              icon="close"
              aria-label={`Remove ${name || `row ${index + 1}`}`}
              onClick={() => onChange(pairs.toSpliced(index, 1))}
            />
          </div>
        ))}
        <div>
          <Button
            isSmall
            icon="plus"
            disabled={names && !unused}
            onClick={() => onChange([...pairs, [unused?.value ?? '', values?.[0]?.value ?? '']])}
          >
            Add a {noun ?? titles[0].toLowerCase()}
          </Button>
        </div>
      </div>
      <datalist id={list}>
        {suggestions?.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <p id={`${list}-note`} class={mistake ? 'field-error' : 'field-hint'} hidden={!mistake && !hint}>
        {mistake ?? hint}
      </p>
    </fieldset>
  );
}
