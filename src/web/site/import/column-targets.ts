// A target is what a column of an imported file is read as, such as the name or `memory:GiB`.
import type { ColumnReport } from '../../../importers/inventory/read-inventory.ts';
import type { Option } from '../../components/field.tsx';
import { classTitle } from '../../format/amounts.ts';
import { capitalised } from '../../format/text.ts';

const UNITS = { memory: ['GiB', 'MiB', 'GB'], disk: ['GB', 'TB'], storage: ['GB', 'TB'] };

const TITLES = new Map([
  ['name', 'The name'],
  ['label', 'A label'],
  ['ignore', 'Left out'],
  ['cleaningTime', 'Cleaning time'],
  ['reclaimMargin', 'Reclaim margin'],
]);

/** Describes a target: `Memory in GiB` for `memory:GiB`. */
export function targetText(target: string): string {
  const [word = '', unit] = target.split(':');
  return `${TITLES.get(word) ?? classTitle(word)}${unit ? ` in ${unit}` : ''}`;
}

const COMMON = [
  'name',
  'cpu',
  'gpu',
  ...Object.entries(UNITS).flatMap(([name, units]) => units.map((unit) => `${name}:${unit}`)),
  ...['label', 'owner', 'status', 'kind', 'cleaningTime:min', 'reclaimMargin:min', 'ignore'],
];

export const TARGETS: readonly Option[] = COMMON.map((value) => ({ value, label: targetText(value) }));

/** Returns the common targets, and a resource class named after the column, such as `fpga`. */
export function targetsFor(header: string): readonly Option[] {
  const value = header
    .toLowerCase()
    .match(/\p{L}[\p{L}\p{N}]*/gu)
    ?.join('_');
  const isTaken = value === undefined || COMMON.some((target) => target.split(':')[0] === value);
  return isTaken ? TARGETS : [...TARGETS, { value, label: `A resource called ${value}` }];
}

/** Describes how the importer read a column. */
export function roleText(column: ColumnReport): string {
  if (column.as === 'label')
    return column.isModel ? `The labels model and ${column.key}` : `The label ${column.key}`;
  if (column.as === 'items' || column.as === 'downItems')
    return capitalised(`${column.as === 'items' ? 'names of' : 'broken'} ${column.key}`);
  const unit = 'unit' in column ? column.unit : undefined;
  const unitName = unit === 'm' ? (column.as === 'class' ? 'thousandths' : 'min') : unit;
  return `${targetText(column.as === 'class' ? column.key : column.as)}${unitName ? ` in ${unitName}` : ''}`;
}
