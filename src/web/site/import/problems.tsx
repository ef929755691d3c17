// Shows why a file cannot be imported, and lets the user say how to read it.
import type { ComponentChildren, VNode } from 'preact';
import { describeProblem, type ImportError, type Problem } from '../../../importers/problems.ts';
import { Button } from '../../components/button.tsx';
import { type Option, SelectField, TextField } from '../../components/field.tsx';
import { Notice } from '../../components/messages.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { capitalised, countText } from '../../format/text.ts';
import { useForm } from '../components/form-values.ts';
import { targetText } from './column-targets.ts';
import { type Source, type SourceProps, withMapping } from './source.ts';

/** Turns the importer's suggestion into buttons. One that names no column is left to `MappingForm`. */
function remediesFor({ suggestion }: Problem, source: Source): [label: string, corrected: Source][] {
  if (suggestion?.option === 'decimal')
    return [
      ['Decimals have a point', { ...source, decimalMark: '.' }],
      ['Decimals have a comma', { ...source, decimalMark: ',' }],
    ];
  if (suggestion?.option === 'date-order')
    return [
      ['Days come first', { ...source, dateOrder: 'day-first' }],
      ['Months come first', { ...source, dateOrder: 'month-first' }],
    ];
  if (suggestion?.option === 'person') return [];
  const [, column, target] = /^(.*)=(.*)$/s.exec(suggestion?.value ?? '') ?? [];
  if (!column || !target || suggestion?.value === 'COLUMN=name') return [];
  const label = target === 'ignore' ? 'Leave the column out' : `Read as: ${targetText(target)}`;
  return [[label, withMapping(source, { column, target })]];
}

type MappingProps = SourceProps & { readonly targets: readonly Option[] };

function MappingForm({ source, onChange, targets }: MappingProps): VNode {
  const [mapping, bind] = useForm({ column: '', target: targets[0]?.value ?? '' });
  const submit = (event: Event): void => {
    event.preventDefault();
    onChange(withMapping(source, mapping));
  };
  return (
    <form class="site-filters" onSubmit={submit}>
      <TextField label="Read the column" required placeholder="Header or number" {...bind('column')} />
      <SelectField label="As" options={targets} {...bind('target')} />
      <Button type="submit">Read it again</Button>
    </form>
  );
}

export function Problems({
  error: { problems, count },
  source,
  onChange,
  targets,
  children,
}: MappingProps & { error: ImportError; children?: ComponentChildren }): VNode {
  const columns: Column<Problem>[] = [
    {
      title: 'Where',
      cell: ({ place, column }) =>
        capitalised(
          [place, column !== undefined && `column “${column}”`].filter(Boolean).join(', ') || 'the file',
        ),
    },
    { title: 'Problem', cell: ({ message }) => `${capitalised(message)}.` },
    {
      title: 'Remedy',
      kind: 'actions',
      cell: (problem) =>
        remediesFor(problem, source).map(([label, corrected]) => (
          <Button key={label} isSmall onClick={() => onChange(corrected)}>
            {label}
          </Button>
        )),
    },
  ];
  return (
    <>
      <Notice tone="bad" title={`${source.name} has ${countText(count, 'problem')}`} isAlert>
        <p>
          Nothing was imported. {count > problems.length && `These are ${problems.length} of them. `}Mend the
          list and start again, or say how to read it.
        </p>
      </Notice>
      <Table
        label="Problems"
        columns={columns}
        rows={problems}
        keyOf={(problem) => String(problems.indexOf(problem))}
      />
      {children}
      <MappingForm source={source} onChange={onChange} targets={targets} />
    </>
  );
}

const MAX_WARNINGS = 20;

export function Warnings({ warnings }: { warnings: readonly Problem[] }): VNode | null {
  if (warnings.length === 0) return null;
  const texts = warnings.slice(0, MAX_WARNINGS).map(describeProblem);
  return (
    <Notice tone="warn" title="Check this before you import">
      <ul>
        {texts.map((text) => (
          <li key={text}>{capitalised(text)}.</li>
        ))}
      </ul>
    </Notice>
  );
}
