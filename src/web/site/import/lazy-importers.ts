// The importers and their parsers are large, so this module is downloaded only when there is a file to read.
// no-eval.ts must be imported first, before any schema is built.
import './no-eval.ts';

export { bookPlan, planLeaseImport } from '../../../importers/bookings/book.ts';
export { totalsOf } from '../../../importers/entry.ts';
export { readInventory } from '../../../importers/inventory/read-inventory.ts';
export { planImport } from '../../../importers/plan.ts';
