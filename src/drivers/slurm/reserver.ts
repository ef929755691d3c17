import type { Pass } from '../loop/backend.ts';
import { overlaps, type Reservation, readJobs, readReservations, type SlurmJob } from './cluster.ts';
import type { Change, RunSlurm } from './programs.ts';
import { isOwn, type WantedReservation } from './wanted-reservations.ts';

/** These flags are left alone. Slurm adds `SPEC_NODES` by itself, and cannot remove `OVERLAP`. */
const HARMLESS_FLAGS = ['IGNORE_JOBS', 'OVERLAP', 'SPEC_NODES'];

function slurmTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, 19);
}

/** Without `IGNORE_JOBS`, one running job with a long time limit would make Slurm refuse the nodes. */
function flagChanges({ mayOverlap }: WantedReservation, flags: readonly string[]): string[] {
  const missing = ['IGNORE_JOBS', ...(mayOverlap ? ['OVERLAP'] : [])].filter((flag) => !flags.includes(flag));
  return [...missing, ...flags.filter((flag) => !HARMLESS_FLAGS.includes(flag)).map((flag) => `-${flag}`)];
}

function startSetting(
  { hasBegun, start }: WantedReservation,
  actual: Reservation | undefined,
): string | false {
  return hasBegun
    ? !actual?.isActive && 'StartTime=now'
    : actual?.start !== start && `StartTime=${slurmTime(start)}`;
}

/**
 * Returns the `scontrol` arguments that create or correct a reservation. There are none if it is as wanted.
 */
function settingsFor(wanted: WantedReservation, actual: Reservation | undefined): string[] {
  const nodes = wanted.nodes.join(',');
  const flags = flagChanges(wanted, actual?.flags ?? []);
  const start = startSetting(wanted, actual);
  return [
    start,
    // Slurm would shift the end along with a new start, so the end is set too.
    (start || actual?.end !== wanted.end) && `EndTime=${slurmTime(wanted.end)}`,
    (actual?.isPartial || actual?.nodes.toSorted().join(',') !== nodes) && `Nodes=${nodes}`,
    Boolean(actual?.groups) && 'Groups=',
    (actual?.users ?? '') !== wanted.users && `Users=${wanted.users}`,
    (actual?.accounts ?? '') !== wanted.accounts && `Accounts=${wanted.accounts}`,
    flags.length > 0 && `Flags=${flags.join(',')}`,
  ].filter((setting) => setting !== false);
}

/** A reservation is moved to this far-off time for a moment, while another takes its place. */
const PARKING_TIME = Date.UTC(2100, 0) / 1000;
const PARKING_SECONDS = 60;
/**
 * A reservation that began at most this early by this machine's clock is kept, since recreating it would
 * cancel its jobs.
 */
const SKEW_SECONDS = 60;

/** These refusals are not logged while one of our own jobs or reservations, which the pass moves, explains them. */
const PASSING_REFUSAL = /in use|overlap|busy/i;

/** Changes Slurm's reservations to the wanted ones, in one pass. It trusts only what it reads back. */
export class Reserver {
  private readonly run: RunSlurm;
  private readonly change: Change;
  private readonly pass: Pass;
  private readonly wantedByName: ReadonlyMap<string, WantedReservation>;
  private readonly refusals = new Map<string, string | undefined>();
  reservations: ReadonlyMap<string, Reservation>;

  constructor(
    run: RunSlurm,
    change: Change,
    pass: Pass,
    wantedByName: ReadonlyMap<string, WantedReservation>,
    found: ReadonlyMap<string, Reservation>,
  ) {
    this.run = run;
    this.change = change;
    this.pass = pass;
    this.wantedByName = wantedByName;
    this.reservations = found;
  }

  /**
   * Writes the reservations. Most changes succeed at once. For the rest, our own reservations that are in the
   * way are moved first.
   */
  async reserve(): Promise<void> {
    // Nothing is removed while the server is unreachable, because a reservation may be newer than the last
    // snapshot.
    if (this.pass.isCurrent) await this.applyToEach(this.unwanted(), (actual) => this.remove(actual));
    await this.applyToEach(this.unmet(), (wanted) => this.write(wanted));
    if (this.pass.isDryRun) return;
    const obstacles = new Set(this.unmet().flatMap((wanted) => this.inTheWayOf(wanted)));
    await this.applyToEach([...obstacles], (actual, index) => this.stepAside(actual, index));
    await this.applyToEach(this.unmet(), (wanted) => this.rewrite(wanted));
  }

  isMet(wanted: WantedReservation): boolean {
    return settingsFor(wanted, this.reservations.get(wanted.name)).length === 0;
  }

  /** Whether a reservation admits its holder to a node now, even if a change to it was refused. */
  isInForce({ name, users, accounts }: WantedReservation, node: string): boolean {
    const actual = this.reservations.get(name);
    if (!actual?.isActive || actual.isPartial) return false;
    return actual.users === users && actual.accounts === accounts && actual.nodes.includes(node);
  }

  /**
   * Returns why a reservation is not as wanted. It returns undefined if it only waits for its start, or for
   * another of ours to go.
   */
  failureOf(wanted: WantedReservation): string | undefined {
    if (this.isMet(wanted) || this.pass.isDryRun || this.inTheWayOf(wanted).length > 0) return undefined;
    const actual = this.reservations.get(wanted.name);
    if (actual && (this.mustRecreate(wanted, actual) || (actual.isActive && !wanted.hasBegun)))
      return undefined;
    const refusal = this.refusals.get(wanted.name);
    if (refusal) return `Slurm refuses the reservation: ${refusal}`;
    const lacking = settingsFor(wanted, actual);
    return `Slurm accepted the reservation but does not show ${lacking.join(' ')}`;
  }

  private own(): Reservation[] {
    return [...this.reservations.values()].filter(({ name }) => isOwn(name));
  }

  /**
   * Returns our reservations that no lease wants. Those on other drivers' nodes are kept, since this driver
   * cannot see their leases.
   */
  private unwanted(): Reservation[] {
    const providers = new Set(this.pass.providers.map(({ name }) => name));
    return this.own().filter(
      ({ name, nodes }) => !this.wantedByName.has(name) && nodes.some((node) => providers.has(node)),
    );
  }

  private unmet(): WantedReservation[] {
    return [...this.wantedByName.values()].filter((wanted) => !this.isMet(wanted));
  }

  /** Returns our reservations that overlap the wanted one, and should not. */
  private inTheWayOf(wanted: WantedReservation): Reservation[] {
    if (wanted.mayOverlap) return [];
    return this.own().filter((actual) => {
      const target = this.wantedByName.get(actual.name);
      return target !== wanted && overlaps(wanted, actual) && !(target && overlaps(wanted, target));
    });
  }

  private async applyToEach<T>(
    items: readonly T[],
    apply: (item: T, index: number) => Promise<unknown>,
  ): Promise<void> {
    for (const [index, item] of items.entries()) await apply(item, index);
    if (items.length > 0) this.reservations = await readReservations(this.run);
  }

  private control(
    verb: 'create' | 'update' | 'delete',
    name: string,
    ...settings: string[]
  ): Promise<string | undefined> {
    const description = [verb, name, ...settings].join(' ');
    const wanted = this.wantedByName.get(name);
    const isExpected = verb === 'delete' || (wanted && this.inTheWayOf(wanted).length > 0);
    const command: Parameters<RunSlurm> = ['scontrol', verb, `ReservationName=${name}`, ...settings];
    return this.change(description, command, isExpected ? PASSING_REFUSAL : undefined);
  }

  private async write(wanted: WantedReservation): Promise<void> {
    const actual = this.reservations.get(wanted.name);
    const refusal = await this.control(
      actual ? 'update' : 'create',
      wanted.name,
      ...settingsFor(wanted, actual),
    );
    this.refusals.set(wanted.name, refusal);
  }

  /**
   * Whether a reservation must be recreated. Slurm cannot postpone one that has begun, revive one that is
   * over, or change one of cores.
   */
  private mustRecreate({ start }: WantedReservation, actual: Reservation): boolean {
    const { now } = this.pass;
    return actual.isPartial || actual.end <= now || (actual.isActive && start > now + SKEW_SECONDS);
  }

  private async rewrite(wanted: WantedReservation): Promise<void> {
    const actual = this.reservations.get(wanted.name);
    if (!actual || !this.mustRecreate(wanted, actual)) return this.write(wanted);
    await this.remove(actual);
    this.reservations = await readReservations(this.run);
    await this.write(wanted);
  }

  /**
   * Moves a reservation out of the way. Two can then swap nodes, which Slurm refuses in either order, and
   * keep their waiting jobs.
   */
  private async stepAside(actual: Reservation, index: number): Promise<unknown> {
    const target = this.wantedByName.get(actual.name);
    if (!target) return;
    if (!actual.isActive) {
      const start = PARKING_TIME + index * PARKING_SECONDS;
      return this.control(
        'update',
        actual.name,
        `StartTime=${slurmTime(start)}`,
        `EndTime=${slurmTime(start + PARKING_SECONDS)}`,
      );
    }
    const kept = actual.nodes.filter((node) => target.nodes.includes(node));
    if (kept.length === 0) return this.remove(actual);
    const end = slurmTime(Math.min(actual.end, target.end));
    return this.control('update', actual.name, `Nodes=${kept.join(',')}`, `EndTime=${end}`);
  }

  /**
   * Deletes a reservation. Slurm refuses while a job names it, so its jobs are cancelled, and it is ended
   * until they are gone.
   */
  private async remove({ name, isActive }: Reservation): Promise<void> {
    if (!this.pass.isDryRun && !(await this.control('delete', name))) return;
    const jobs = async (): Promise<SlurmJob[]> =>
      (await readJobs(this.run)).filter(({ reservation }) => reservation === name);
    if ((await jobs()).some(({ isCompleting }) => !isCompleting)) {
      await this.change(`cancel the jobs in ${name}`, ['scancel', `--reservation=${name}`]);
    }
    if (this.pass.isDryRun || (await jobs()).length === 0) await this.control('delete', name);
    else if (isActive) await this.control('update', name, 'EndTime=now');
  }
}
