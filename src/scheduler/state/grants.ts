import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import { type Grant, holdingIdOf, isOccupying } from '../../model/grant.ts';
import type { Inventory } from './inventory.ts';
import type { Schedule } from './schedule.ts';

interface Listed extends Window {
  readonly grant: Grant;
}

/**
 * Finds unfinished grants by their lease or job, and by their driver. It also lists each grant in its
 * provider's schedule.
 */
export class Grants {
  /** The providers on which a teardown has failed. */
  readonly withFailedTeardown = new Set<Schedule>();
  private readonly inventory: Inventory;
  private readonly byHolder = new Map<string, Set<Grant>>();
  /** Each driver's grants, in order of serial. The serial serves as the interval tree's time. */
  private readonly byDriver = new Map<string, IntervalTree<Listed>>();

  constructor(inventory: Inventory) {
    this.inventory = inventory;
  }

  /** Returns the grants of a lease or job, oldest first. With `only`, it returns those on that provider. */
  ofHolder(id: string, only?: string): Grant[] {
    return [...(this.byHolder.get(id) ?? [])]
      .filter(({ allocation }) => only === undefined || allocation.provider === only)
      .sort((a, b) => a.serial - b.serial);
  }

  /**
   * Whether any grant of a lease or job passes a test. A grant that was just answered comes last, so an
   * unanswered one is found quickly.
   */
  someOf(id: string, test: (grant: Grant) => boolean): boolean {
    for (const grant of this.byHolder.get(id) ?? []) if (test(grant)) return true;
    return false;
  }

  /** Returns the grants that a driver has not yet reported absent, oldest first. */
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
    if (!grant.hasTeardownFailed || !isOccupying(grant)) return;
    schedule.failedTeardowns[isIn ? 'add' : 'delete'](grant);
    this.withFailedTeardown[schedule.failedTeardowns.size > 0 ? 'add' : 'delete'](schedule);
  }
}
