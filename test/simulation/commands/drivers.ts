import type { Grant } from '../../../src/model/grant.ts';
import { patchProvider, putProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import { reportGrant } from '../../../src/scheduler/commands/reports.ts';
import { admin, amounts } from '../../support/site.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, type Request, request } from '../step.ts';
import { PROVIDER_NAMES } from './providers.ts';

const NAMES = ['east', 'west'];

/** How likely a driver is to answer a grant when it looks, and to say that it failed. */
const TEMPERS = {
  prompt: { weight: 6, answers: 1, fails: 0 },
  slow: { weight: 2, answers: 0.12, fails: 0 },
  failing: { weight: 1, answers: 0.8, fails: 0.35 },
  dead: { weight: 1.5, answers: 0, fails: 0 },
};

function callerOf(driver: string) {
  return { actor: `driver:${driver}`, user: null, admin: false, projects: {}, driver };
}

function report({ id, driver }: Grant, said: object) {
  return request(reportGrant, callerOf(driver), driver, id, said);
}

function assign(random: Random, name: string) {
  const driver = random.pick([...NAMES, ...NAMES, null]);
  const timings = {
    confirmWithinSeconds: random.pick([10, 30, 90]),
    downGraceSeconds: random.pick([0, 20, 60, 300]),
  };
  return request(patchProvider, admin, name, { driver, ...timings });
}

function awaitsAnswer({ want, state }: Grant) {
  return want === 'absent' ? state !== 'absent' : want !== 'upcoming' && state === null;
}

/** The drivers of a site, whose tempers change now and then. */
export class Drivers {
  private readonly random: Random;
  private readonly tempers = new Map(NAMES.map((name) => [name, TEMPERS.prompt]));

  /** The host on which every launch fails, if there is one. */
  private failingHost: string | undefined;

  constructor(random: Random) {
    this.random = random;
  }

  opening() {
    return PROVIDER_NAMES.map((name) => assign(this.random, name));
  }

  changeTemper() {
    this.tempers.set(this.random.pick(NAMES), this.random.weighted(Object.values(TEMPERS)));
    this.failingHost = this.random.maybe(0.5, this.random.pick(PROVIDER_NAMES));
  }

  /** From now on each is prompt, or dead for good. */
  settleDown() {
    this.failingHost = undefined;
    for (const name of NAMES) this.tempers.set(name, this.random.chance(0.8) ? TEMPERS.prompt : TEMPERS.dead);
  }

  /** What they say on one look at their grants. */
  answers(world: World): Request[] {
    const { random } = this;
    return world
      .all('grants')
      .filter(awaitsAnswer)
      .flatMap((grant) => {
        const { answers, fails } = this.tempers.get(grant.driver)!;
        if (!random.chance(answers)) return [];
        if (grant.want === 'present' && grant.allocation.provider === this.failingHost)
          return report(grant, {
            state: 'failed',
            message: 'the disk is full',
            fault: random.pick(['host', undefined]),
          });
        if (random.chance(fails))
          return report(grant, {
            state: 'failed',
            message: 'it went wrong',
            fault: random.pick(['host', 'work', undefined]),
          });
        if (grant.want !== 'absent') return report(grant, { state: 'present', ...this.use(grant) });
        return report(grant, { state: 'absent', ...this.checkpoint(grant) });
      });
  }

  /** What happens on the machines unasked, and what administrators do about drivers. */
  commands(): Generator[] {
    const { random } = this;
    const exit = () => ({ state: 'absent', exitCode: random.pick([0, 0, 1, undefined]) });
    return [
      { weight: 1, make: () => assign(random, random.pick(PROVIDER_NAMES)) },
      { weight: 3, make: (_, world) => this.write(world) },
      { weight: 4, make: (_, world) => this.flap(world) },
      this.reporting(3, ({ job, want }) => job && want !== 'upcoming', exit),
      this.reporting(
        4,
        ({ want }) => want === 'leaving',
        (grant) => ({ state: 'absent', ...this.checkpoint(grant) }),
      ),
      this.reporting(4, Boolean, (grant) => ({ state: 'present', ...this.use(grant) })),
      this.reporting(1, Boolean, () => ({ state: random.pick(['failed', 'absent']), message: 'it crashed' })),
    ];
  }

  private use({ lease }: Grant) {
    return lease ? { busy: this.random.pick([true, false, false, undefined]) } : {};
  }

  private checkpoint({ job }: Grant) {
    return job ? { checkpoint: this.random.maybe(0.5, `step-${this.random.int(1, 99)}`) } : {};
  }

  private isAlive({ driver }: { driver: string | null }) {
    return driver !== null && this.tempers.get(driver) !== TEMPERS.dead;
  }

  private reporting(weight: number, suits: (grant: Grant) => unknown, say: (grant: Grant) => object) {
    const make = (random: Random, world: World) => {
      const grant = random.pick(world.all('grants').filter((each) => this.isAlive(each) && suits(each)));
      return grant && report(grant, say(grant));
    };
    return { weight, make };
  }

  /** A host goes down or loses CPUs or GPUs, or one that did so a moment ago recovers. */
  private flap(world: World) {
    const { random } = this;
    const hosts = world.all('providers').filter((each) => each.kind === 'host' && this.isAlive(each));
    const faltering = random.pick(hosts.filter(({ losses }) => losses.length > 0));
    const host = faltering && random.chance(0.8) ? faltering : random.pick(hosts);
    if (!host) return undefined;
    const fault = random.pick([
      { status: 'down' },
      { resources: amounts({ cpu: 4 }) },
      { resources: amounts({ gpu: 1 }) },
    ]);
    const patch =
      host === faltering && random.chance(0.8) ? { status: 'up', resources: host.resources } : fault;
    return request(patchProvider, callerOf(host.driver!), host.name, patch);
  }

  private write(world: World) {
    const { random } = this;
    const provider = random.pick(world.all('providers').filter((each) => this.isAlive(each)));
    if (!provider) return undefined;
    const { name, driver, kind, resources, items, numa, attachedTo } = provider;
    const status = random.pick(['up', 'up', 'up', 'down']);
    const labels = { rack: 'a', kernel: random.int(5, 6) };
    const whole = { name, kind, resources, items, numa, attachedTo, labels, status };
    return kind === 'host' && random.chance(0.3)
      ? request(patchProvider, callerOf(driver!), name, { resources: amounts({ cpu: random.pick([4, 8]) }) })
      : request(putProvider, callerOf(driver!), whole);
  }
}
