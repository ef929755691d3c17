import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import { type Grant, holdingIdOf, isOccupying } from '../../model/grant.ts';
import type { Inventory } from './inventory.ts';

interface Listed extends Window {
  readonly grant: Grant;
}

/** The grants that are not over, by holder and by driver. Those that matter to others are in their schedules too. */
export class Grants {
  private readonly inventory: Inventory;
  private readonly byHolder = new Map<string, Set<Grant>>();
  /** In order of serial, which stands in for time. */
  private readonly byDriver = new Map<string, IntervalTree<Listed>>();

  constructor(inventory: Inventory) {
    this.inventory = inventory;
  }

  /** All of them, or those on one provider. Oldest first. */
  ofHolder(id: string, only?: string): Grant[] {
    return [...(this.byHolder.get(id) ?? [])]
      .filter(({ allocation }) => only === undefined || allocation.provider === only)
      .sort((a, b) => a.serial - b.serial);
  }

  /** Quick where it is so, since a grant that has just been answered comes last. */
  someOf(id: string, test: (grant: Grant) => boolean): boolean {
    for (const grant of this.byHolder.get(id) ?? []) if (test(grant)) return true;
    return false;
  }

  /** Those that a driver has yet to report absent, oldest first. */
  ofDriver(driver: string, afterSerial = 0, limit = Infinity, provider?: string): Grant[] {
    if (provider !== undefined) {
      const here = [...(this.inventory.find(provider)?.grants ?? [])].sort((a, b) => a.serial - b.serial);
      return here
        .filter((grant) => grant.driver === driver && grant.state !== 'absent' && grant.serial > afterSerial)
        .slice(0, limit);
    }
    return (this.byDriver.get(driver)?.overlapping(afterSerial + 1, Infinity, limit) ?? []).map(
      ({ grant }) => grant,
    );
  }

  index(grant: Grant, isIn: boolean): void {
    if (grant.forgetAt !== null) return;
    const siblings = this.byHolder.get(holdingIdOf(grant)) ?? new Set();
    if (isIn) this.byHolder.set(holdingIdOf(grant), siblings.add(grant));
    else if (siblings.delete(grant) && siblings.size === 0) this.byHolder.delete(holdingIdOf(grant));
    const schedule = this.inventory.get(grant.allocation.provider);
    schedule.grants[isIn ? 'add' : 'delete'](grant);
    if (grant.state === 'absent') return;
    const list = this.byDriver.get(grant.driver) ?? new IntervalTree<Listed>(() => 0);
    this.byDriver.set(grant.driver, list);
    list[isIn ? 'insert' : 'remove']({ start: grant.serial, end: grant.serial + 1, grant });
    if (isOccupying(grant) || grant.isBlocked) schedule.dueGrants[isIn ? 'add' : 'delete'](grant);
  }
}
