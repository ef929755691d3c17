import { collect, type NamedProviderRequest } from '../../../client/index.ts';
import type { Totals } from '../../../importers/entry.ts';
import type { Mapping } from '../../../importers/inventory/columns.ts';
import type { Report } from '../../../importers/inventory/read-inventory.ts';
import type { DecimalMark } from '../../../importers/numbers.ts';
import type { Plan } from '../../../importers/plan.ts';
import { ImportError } from '../../../importers/problems.ts';
import type { DateOrder } from '../../../importers/tables/dates.ts';
import { client } from '../../state/client.ts';

/** A file to import, with the user's choices of how to read it. */
export interface Source {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly mappings: readonly Mapping[];
  readonly decimalMark?: DecimalMark | undefined;
  readonly dateOrder?: DateOrder;
  readonly people?: readonly (readonly [written: string, user: string])[];
}

export interface ImportPreview {
  readonly report: Report;
  readonly totals: Totals;
  readonly plan: Plan;
  readonly items: readonly NamedProviderRequest[];
}

export function withMapping(source: Source, mapping: Mapping): Source {
  const others = source.mappings.filter(
    ({ column }) => column.toLowerCase() !== mapping.column.toLowerCase(),
  );
  return { ...source, mappings: [...others, mapping] };
}

/** Returns what importing would change, or why the file cannot be read. It writes nothing. */
export async function previewImport(
  source: Source,
  signal?: AbortSignal,
): Promise<ImportPreview | ImportError> {
  const { readInventory, planImport, totalsOf } = await import('./lazy-importers.ts');
  try {
    const { entries, report } = readInventory(source.bytes, source);
    const providers = await collect(client.providers.all({}, { signal }));
    return { report, totals: totalsOf(entries), ...planImport(entries, providers) };
  } catch (error) {
    if (error instanceof ImportError) return error;
    throw error;
  }
}

export interface SourceProps {
  readonly source: Source;
  readonly onChange: (source: Source) => void;
}
