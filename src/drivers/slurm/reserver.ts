import type { Pass } from '../loop/backend.ts';
import { overlaps, type Reservation, readJobs, readReservations, type SlurmJob } from './cluster.ts';
import { isOwn, type Mirror } from './mirrors.ts';
import { type RunSlurm, refusalOf } from './programs.ts';
import { settingsFor, slurmTime } from './settings.ts';

/** Where a reservation waits, for a moment, while another takes its place. */
const SIDING = Date.UTC(2100, 0) / 1000;
const SIDING_SECONDS = 60;
/** A reservation that began this much early, by this machine's clock, is not worth its jobs. */
const SKEW_SECONDS = 60;

/** Makes Slurm's reservations what the mirrors call for, in one pass. It believes only what it reads back. */
export class Reserver {
  private readonly run: RunSlurm;
  private readonly pass: Pass;
  private readonly mirrors: ReadonlyMap<string, Mirror>;
  private readonly refusals = new Map<string, string | undefined>();
  reservations: ReadonlyMap<string, Reservation>;

  constructor(
    run: RunSlurm,
    pass: Pass,
    mirrors: ReadonlyMap<string, Mirror>,
    found: ReadonlyMap<string, Reservation>,
  ) {
    this.run = run;
    this.pass = pass;
    this.mirrors = mirrors;
    this.reservations = found;
  }

  /** Most changes go through at the first try. For the rest, whatever of ours is in the way steps aside first. */
  async reserve(): Promise<void> {
    // The last grants that were seen may be older than a reservation.
    if (this.pass.isCurrent) await this.each(this.unwanted(), (actual) => this.remove(actual));
    await this.each(this.unmet(), (mirror) => this.write(mirror));
    if (this.pass.isDryRun) return;
    const obstacles = new Set(this.unmet().flatMap((mirror) => this.inTheWayOf(mirror)));
    await this.each([...obstacles], (actual, index) => this.stepAside(actual, index));
    await this.each(this.unmet(), (mirror) => this.rewrite(mirror));
  }

  isMet(mirror: Mirror): boolean {
    return settingsFor(mirror, this.reservations.get(mirror.name)).length === 0;
  }

  /** Why a mirror is not met, unless it only waits for a reservation of ours to go, or for its start. */
  failureOf(mirror: Mirror): string | undefined {
    if (this.isMet(mirror) || this.pass.isDryRun || this.inTheWayOf(mirror).length > 0) return undefined;
    const actual = this.reservations.get(mirror.name);
    if (actual && (this.isBeyondMending(mirror, actual) || (actual.isActive && !mirror.hasBegun)))
      return undefined;
    const refusal = this.refusals.get(mirror.name);
    if (refusal) return `Slurm refuses the reservation: ${refusal}`;
    const lacking = settingsFor(mirror, actual);
    return `Slurm accepted the reservation but does not show ${lacking.join(' ')}`;
  }

  private own(): Reservation[] {
    return [...this.reservations.values()].filter(({ name }) => isOwn(name));
  }

  /** A driver hears of no leases on nodes that are not its own, as when it was given another driver's token. */
  private unwanted(): Reservation[] {
    const providers = new Set(this.pass.providers.map(({ name }) => name));
    return this.own().filter(
      ({ name, nodes }) => !this.mirrors.has(name) && nodes.some((node) => providers.has(node)),
    );
  }

  private unmet(): Mirror[] {
    return [...this.mirrors.values()].filter((mirror) => !this.isMet(mirror));
  }

  /** Ours that are where this one should be, and should not be there themselves. */
  private inTheWayOf(mirror: Mirror): Reservation[] {
    if (mirror.mayOverlap) return [];
    return this.own().filter((actual) => {
      const wanted = this.mirrors.get(actual.name);
      return wanted !== mirror && overlaps(mirror, actual) && !(wanted && overlaps(mirror, wanted));
    });
  }

  private async each<T>(
    items: readonly T[],
    change: (item: T, index: number) => Promise<unknown>,
  ): Promise<void> {
    for (const [index, item] of items.entries()) await change(item, index);
    if (items.length > 0) this.reservations = await readReservations(this.run);
  }

  private control(
    verb: 'create' | 'update' | 'delete',
    name: string,
    ...settings: string[]
  ): Promise<string | undefined> {
    const change = (): Promise<string> => this.run('scontrol', verb, `ReservationName=${name}`, ...settings);
    return refusalOf(this.pass.act([verb, name, ...settings].join(' '), change));
  }

  private async write(mirror: Mirror): Promise<void> {
    const actual = this.reservations.get(mirror.name);
    const refusal = await this.control(
      actual ? 'update' : 'create',
      mirror.name,
      ...settingsFor(mirror, actual),
    );
    this.refusals.set(mirror.name, refusal);
  }

  /** Slurm does not put off a reservation that has begun, revive one that is over, or change one of cores. */
  private isBeyondMending({ start }: Mirror, actual: Reservation): boolean {
    const { now } = this.pass;
    return actual.isPartial || actual.end <= now || (actual.isActive && start > now + SKEW_SECONDS);
  }

  private async rewrite(mirror: Mirror): Promise<void> {
    const actual = this.reservations.get(mirror.name);
    if (!actual || !this.isBeyondMending(mirror, actual)) return this.write(mirror);
    await this.remove(actual);
    this.reservations = await readReservations(this.run);
    await this.write(mirror);
  }

  /** Lets two reservations swap nodes, which Slurm refuses in either order, without losing the jobs that wait for them. */
  private async stepAside(actual: Reservation, index: number): Promise<unknown> {
    const wanted = this.mirrors.get(actual.name);
    if (!wanted) return;
    if (!actual.isActive) {
      const start = SIDING + index * SIDING_SECONDS;
      return this.control(
        'update',
        actual.name,
        `StartTime=${slurmTime(start)}`,
        `EndTime=${slurmTime(start + SIDING_SECONDS)}`,
      );
    }
    const kept = actual.nodes.filter((node) => wanted.nodes.includes(node));
    if (kept.length === 0) return this.remove(actual);
    const end = slurmTime(Math.min(actual.end, wanted.end));
    return this.control('update', actual.name, `Nodes=${kept.join(',')}`, `EndTime=${end}`);
  }

  /** Slurm refuses to delete a reservation that a job names. Until they are gone it is ended, so that it admits no more. */
  private async remove({ name, isActive }: Reservation): Promise<void> {
    if (!this.pass.isDryRun && !(await this.control('delete', name))) return;
    const jobs = async (): Promise<SlurmJob[]> =>
      (await readJobs(this.run)).filter(({ reservation }) => reservation === name);
    if ((await jobs()).some(({ isCompleting }) => !isCompleting)) {
      await refusalOf(
        this.pass.act(`cancel the jobs in ${name}`, () => this.run('scancel', `--reservation=${name}`)),
      );
    }
    if (this.pass.isDryRun || (await jobs()).length === 0) await this.control('delete', name);
    else if (isActive) await this.control('update', name, 'EndTime=now');
  }
}
