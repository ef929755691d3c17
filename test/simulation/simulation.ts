import { Refusal } from '../../src/model/refusal.ts';
import { T0 } from '../support/site.ts';
import type { Backend, Fault } from './backends/backend.ts';
import { seconds } from './commands/cast.ts';
import { Drivers } from './commands/drivers.ts';
import { COMMANDS, opening } from './commands/index.ts';
import { newJudges } from './judges/index.ts';
import { reportIn } from './model/machines.ts';
import { lapsesAt, stopsAt } from './model/uses.ts';
import { World } from './model/world.ts';
import { Random } from './random.ts';
import { type Generator, must, type Request, type Step } from './step.ts';
import { describeFailure } from './trace.ts';

/** Long enough for every lease to lapse and every job with a duration to have its turn. */
const QUIET_SECONDS = 20_000;

/** The seeds to run: `SIMULATION_SEED` alone, or `SIMULATION_RUNS` of them from there. */
export function seeds(runsByDefault: number) {
  const { SIMULATION_SEED: first, SIMULATION_RUNS: runs } = process.env;
  return Array.from(
    { length: Number(runs ?? (first ? 1 : runsByDefault)) },
    (_, index) => Number(first ?? 1) + index,
  );
}

function hasDrivers(seed: number) {
  return seed % 3 !== 0;
}

/** Random commands, waits, downtime, failed commits and restarts, with every judge asked after each. */
export class Simulation {
  /** Every type of event and code of refusal that came up. */
  readonly seen = new Set<string>();
  private readonly judges = newJudges();
  private readonly steps: Step[] = [];
  private readonly seed: number;
  private readonly random: Random;
  private readonly backend: Backend;
  private readonly drivers: Drivers | undefined;
  private readonly commands: Generator[];
  private world = new World(T0);
  private tickedAt = T0;
  private upSince = T0;

  constructor(seed: number, backend: Backend) {
    this.seed = seed;
    this.random = new Random(seed);
    this.backend = backend;
    this.drivers = hasDrivers(seed) ? new Drivers(this.random) : undefined;
    this.commands = [...COMMANDS, ...(this.drivers?.commands() ?? [])];
  }

  async run(turnsByDefault: number) {
    try {
      this.world = this.world.after(await this.backend.changesAfter(0));
      for (const request of [...opening(this.random), ...(this.drivers?.opening() ?? [])])
        await this.send(request);
      for (let left = Number(process.env.SIMULATION_TURNS ?? turnsByDefault); left > 0; left--)
        await this.turn();
      this.drivers?.settleDown();
      await this.wait(QUIET_SECONDS);
      must(this.world.all('leases').length === 0, 'A lease never ended', this.world.all('leases'));
      must(this.world.all('cleanings').length === 0, 'A cleaning never ended', this.world.all('cleanings'));
    } catch (error) {
      throw new Error(describeFailure(this.seed, this.steps, error as Error), { cause: error });
    }
  }

  /** Sends the requests of a script in place of random ones. A number in it waits for so many seconds. */
  async follow(script: (world: () => World) => Iterable<Request | number>) {
    this.world = this.world.after(await this.backend.changesAfter(0));
    for (const next of script(() => this.world)) {
      await (typeof next === 'number' ? this.wait(next) : this.send(next));
      must(!this.steps.at(-1)?.refusal, 'A script was refused', this.steps.at(-1)?.refusal?.message);
    }
    return this.world;
  }

  private async turn() {
    const { random, drivers } = this;
    if (drivers && random.chance(0.03)) drivers.changeTemper();
    if (drivers && random.chance(0.6)) await this.letDriversAnswer();
    if (random.chance(0.25)) return this.wait(seconds(random, 1, 40));
    if (random.chance(0.01)) return this.goDown(seconds(random, 1, random.pick([20, 400])));
    if (random.chance(0.01)) return this.backend.restart();
    const request = random.weighted(this.commands).make(random, this.world);
    if (request) await this.send(request, random.maybe(0.12, random.pick<Fault>(['before', 'after'])));
  }

  /** An answer may call for another, as when a grant that is reported absent lets the next one in. */
  private async letDriversAnswer() {
    const answers = this.drivers?.answers(this.world) ?? [];
    for (const answer of answers) await this.send(answer);
    if (answers.length > 0) await this.letDriversAnswer();
  }

  private async send(request: Request, fault?: Fault) {
    const step = this.begin(request);
    try {
      await this.backend.send(request, fault);
    } catch (error) {
      if (!(error instanceof Refusal) || (error.code === 'unavailable' && !fault)) throw error;
      this.seen.add(error.code);
      const mayHaveHappened = error.code === 'unavailable' && fault === 'after';
      const hasHappened = mayHaveHappened && (await this.backend.changesAfter(this.world.seq)).length > 0;
      if (!hasHappened) step.refusal = error;
    }
    await this.judge(step);
  }

  /** Lets time pass, with a tick wherever the model or the scheduler expects something. */
  private async wait(duration: number) {
    const until = this.world.now + duration;
    if (this.tickedAt < this.world.now) await this.tick();
    while (this.world.now < until) {
      await this.letDriversAnswer();
      const { agenda } = (await this.backend.view()).state;
      const instants = [
        ...this.world.all('leases').flatMap((lease) => [lease.start, lease.readyAt, lapsesAt(lease)]),
        ...this.world.machines.all().map(({ dueAt = until }) => dueAt + 1),
        ...this.world
          .all('jobs')
          .flatMap((job) => [stopsAt(job), job.run?.deadline ?? until, job.renewBy ?? until]),
      ];
      this.setClock(Math.min(...[until, agenda.next, ...instants].filter((time) => time > this.world.now)));
      await this.tick();
    }
  }

  private async goDown(duration: number) {
    this.setClock(this.world.now + duration);
    this.upSince = this.world.now;
    if (this.backend.ticksBeforeCommands || this.random.chance(0.5)) await this.tick();
  }

  private setClock(now: number) {
    this.world = this.world.after([], now);
    this.backend.setClock(now);
  }

  private async tick() {
    this.tickedAt = this.world.now;
    const step = this.begin();
    await this.backend.tick();
    await this.judge(step);
  }

  private begin(request?: Request) {
    const { world, upSince } = this;
    const isCaughtUp = this.tickedAt === world.now;
    const step = {
      request,
      changes: [],
      before: world,
      after: world,
      upSince,
      isCaughtUp,
    } as unknown as Step;
    this.steps.push(step);
    if (this.steps.length > 200) this.steps.shift();
    return step;
  }

  private async judge(step: Step) {
    step.changes = await this.backend.changesAfter(this.world.seq);
    step.view = await this.backend.view();
    step.after = this.world.hearing(reportIn(step)).after(step.changes);
    this.world = step.after;
    for (const { event } of step.changes) if (event) this.seen.add(event);
    for (const judge of this.judges) judge(step);
  }
}
