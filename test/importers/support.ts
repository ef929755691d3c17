import { readInventory } from '../../src/importers/inventory/read-inventory.ts';
import { applyEntry } from '../../src/importers/plan.ts';
import { ImportError } from '../../src/importers/problems.ts';

export const GIB = 2 ** 30;

export function read(file, options?) {
  return readInventory(typeof file === 'string' ? Buffer.from(file) : file, options);
}

/** The providers that a file makes on an empty site. */
export function providersIn(file, options?) {
  return read(file, options).entries.map((entry) => applyEntry(entry));
}

export function refusalOf(file, options?) {
  try {
    read(file, options);
  } catch (error) {
    if (error instanceof ImportError) return error;
    throw error;
  }
  throw new Error('The file was read without a problem');
}

/** Options from pairs as the CLI takes them: `RAM=memory:GiB`. */
export function mapped(...pairs) {
  return { mappings: pairs.map((pair) => pair.split('=')).map(([column, target]) => ({ column, target })) };
}
