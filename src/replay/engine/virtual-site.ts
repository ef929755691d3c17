import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import type { Allocation } from '../../model/allocation.ts';
import type { Policy } from '../../model/bounds.ts';
import type { Change } from '../../model/change.ts';
import { totalOf } from '../../model/usage.ts';
import type { Resources } from '../../model/values/amounts.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { putProject } from '../../scheduler/commands/people/projects.ts';
import { type ProviderInput, putProviders } from '../../scheduler/commands/providers/commands.ts';
import { type Command, decide, tick } from '../../scheduler/engine.ts';
import { Draft, type View } from '../../scheduler/state/draft.ts';
import { State } from '../../scheduler/state/state.ts';

const TICK_LIMIT = 10_000;

/** An action that a holder will take at `start`. The scheduler knows nothing of it until then. */
export interface Alarm extends Window {
  readonly order: number;
  readonly act: Command<unknown>;
}

/** Runs the real scheduler with no database, on a clock that jumps from one event to the next. */
export class VirtualSite implements View {
  readonly state = new State();
  readonly policy: Policy;
  now: number;
  private readonly alarms = new IntervalTree<Alarm>((a, b) => a.order - b.order);
  private readonly listeners: ((change: Change) => void)[] = [];
  private serial = 0;
  private readonly newId = (): string => String(++this.serial).padStart(10, '0');

  constructor(providers: readonly ProviderInput[], policy: Policy, now: number) {
    this.policy = policy;
    this.now = now;
    const owned = providers.map((each) => (each.owner ? { ...each, owner: this.project(each.owner) } : each));
    this.run((draft) => putProviders(draft, SITE_ADMIN, owned));
  }

  /** When a holder or the scheduler next has something to do. */
  get next(): number {
    return Math.min(this.alarms.first()?.start ?? Infinity, this.state.agenda.next);
  }

  /** The total of each class on the providers that are up. */
  get capacity(): Resources {
    const schedules = this.state.inventory.matching().filter(({ provider }) => provider.status === 'up');
    return totalOf(schedules.map(({ shape }) => ({ resources: shape.resources })));
  }

  amountsOf(allocations: readonly Allocation[]): Resources {
    const shares = allocations.map(({ whole, provider, resources }) => ({
      resources: whole ? this.state.inventory.get(provider).shape.resources : resources,
    }));
    return totalOf(shares);
  }

  /** Creates the project if it does not exist yet, and returns its name. Letter case is ignored. */
  project(name: string): string {
    const lower = name.toLowerCase();
    if (!this.state.records.projects.has(lower)) this.run((draft) => putProject(draft, SITE_ADMIN, lower));
    return lower;
  }

  listen(listener: (change: Change) => void): void {
    this.listeners.push(listener);
  }

  /** Decides a command. `accepted` sees its reply before the listeners see its changes. */
  run<T>(command: Command<T>, accepted?: (reply: T) => void): void {
    const draft = new Draft(this, this.newId);
    const reply = decide(draft, command);
    accepted?.(reply);
    this.publish(draft);
  }

  setAlarm(time: number, act: Command<unknown>): Alarm {
    const alarm = { start: time, end: time + 1, order: ++this.serial, act };
    this.alarms.insert(alarm);
    return alarm;
  }

  clearAlarm(alarm: Alarm): void {
    this.alarms.remove(alarm);
  }

  /**
   * Moves the clock and runs what is due. Holders act before the scheduler, so that a job that is done is not
   * reclaimed.
   */
  advanceTo(time: number): void {
    this.now = time;
    while (this.next <= time) {
      const due = this.alarms.overlapping(-Infinity, time + 1);
      if (due.length === 0) this.tick();
      else this.runAlarms(due);
    }
  }

  private runAlarms(alarms: readonly Alarm[]): void {
    for (const alarm of alarms) this.alarms.remove(alarm);
    this.run((draft) => {
      for (const { act } of alarms) act(draft);
    });
  }

  private tick(): void {
    const draft = new Draft(this, this.newId);
    const errors = tick(draft, TICK_LIMIT);
    if (errors.length > 0) throw errors[0];
    if (draft.savepoint() === 0) throw new Error('Something is due, and the tick does nothing about it');
    this.publish(draft);
  }

  private publish(draft: Draft): void {
    for (const change of draft.changes) for (const listener of this.listeners) listener(change);
  }
}
