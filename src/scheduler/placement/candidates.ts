import type { Demand } from '../../model/allocation.ts';
import type { Inventory } from '../state/inventory.ts';
import type { Schedule } from '../state/schedule.ts';

/** The providers that are up, match the selector and have the classes asked for, whatever is booked. */
export function candidatesFor(inventory: Inventory, demand: Demand): readonly Schedule[] {
  const classes = demand.resources && Object.keys(demand.resources);
  return inventory.memo(`candidates ${classes?.join() ?? '*'} ${demand.where ?? ''}`, () =>
    inventory
      .matching(demand.where)
      .filter(({ provider }) => provider.status === 'up')
      .filter(
        ({ provider, shape }) =>
          classes?.every((name) => name in shape.resources) ?? provider.kind === 'host',
      ),
  );
}
