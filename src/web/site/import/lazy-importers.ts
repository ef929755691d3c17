// The importers and their parsers are large, so this is loaded only once there is a file to read.
import './no-eval.ts';

export { totalsOf } from '../../../importers/entry.ts';
export { readInventory } from '../../../importers/inventory/read-inventory.ts';
export { planImport } from '../../../importers/plan.ts';
