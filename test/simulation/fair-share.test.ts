import { expect, it } from 'vitest';
import type { Job } from '../../src/model/job.ts';
import { createJob, finishJob } from '../../src/scheduler/commands/jobs.ts';
import { HOUR, host, job, person, program, Site, T0 } from '../support/site.ts';
import * as fairness from './judges/fairness.ts';
import { noticeAndMinRunAreKept } from './judges/jobs.ts';
import { isForFairShare } from './model/shares.ts';
import { World } from './model/world.ts';
import { Random } from './random.ts';
import { seeds } from './simulation.ts';
import type { Step } from './step.ts';

const CALLERS = [
  ...['ada', 'ben', 'cyd'].map((name) => person(name, 'red')),
  ...['dee', 'eli'].map((name) => person(name, 'blue')),
  program('blue'),
];
const SIZES = [{}, {}, { count: 2 }, { count: 3 }, ...[1, 1, 2, 4].map((gpu) => ({ resources: { gpu } }))];
const JUDGES = [...Object.values(fairness), noticeAndMinRunAreKept];

/** A site where people compete with jobs that never end, so that only fair share moves anything. */
class Contest {
  readonly site: Site;
  private world = new World(T0);

  constructor(random: Random) {
    const providers = Array.from({ length: random.int(3, 7) }, (_, index) =>
      host(`h${index}`, {
        resources: { cpu: 32, gpu: random.pick([4, 4, 8]) },
        owner: random.maybe(0.15, random.pick(['red', 'blue'])),
      }),
    );
    this.site = new Site(providers);
    this.world = this.world.after(this.site.log);
  }

  judged(act: () => unknown) {
    const before = this.world;
    act();
    const changes = this.site.log.slice(before.seq);
    this.world = before.after(changes, this.site.now);
    const step: Step = { before, changes, after: this.world, view: this.site, isCaughtUp: true, upSince: T0 };
    for (const judge of JUDGES) judge(step);
  }

  /** Lets time pass, and returns the notices that were given. */
  wait(seconds: number) {
    const { site } = this;
    const [until, from] = [site.now + seconds, site.log.length];
    while (site.state.agenda.next <= until) {
      site.now = site.state.agenda.next;
      this.judged(() => site.tick());
    }
    site.now = until;
    return site.log.slice(from).filter(({ event }) => event === 'job.reclaiming');
  }
}

it('fair share settles, and moves each job only a few times on the way', { timeout: 0 }, () => {
  let given = 0;
  for (const seed of seeds(12)) {
    const random = new Random(seed);
    const contest = new Contest(random);
    const { site } = contest;
    for (let wave = 0; wave < 5; wave++) {
      const terms = job({ ...random.pick<object>(SIZES), minRunSeconds: random.pick([0, 600]) });
      for (const caller of [random.pick(CALLERS), random.pick(CALLERS)])
        for (let left = random.pick([1, 2, 3, 6, 25]); left > 0; left--)
          contest.judged(() => site.call(createJob, caller, terms));
      const running = [...site.state.records.jobs.values()].filter(({ run }) => run);
      const caller = CALLERS.find(({ user }) => user === running[0]?.user);
      if (caller && random.chance(0.4)) contest.judged(() => site.call(finishJob, caller, running[0]!.id));
      contest.wait(random.int(0, 2 * HOUR));
    }
    const notices = contest.wait(24 * HOUR).map(({ record }) => record as Job);
    const mostOfOneJob = Math.max(
      0,
      ...notices.map(({ id }) => notices.filter((each) => each.id === id).length),
    );
    given += site
      .events()
      .filter(({ event, record }) => event === 'job.reclaiming' && isForFairShare(record as Job)).length;
    expect(mostOfOneJob, `seed ${seed}`).toBeLessThanOrEqual(3);
    expect(site.state.agenda.next, `seed ${seed} has not settled`).toBe(Infinity);
  }
  if (process.env.SIMULATION_SEED === undefined) expect(given).toBeGreaterThan(0);
});
