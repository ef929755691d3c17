import type { Job } from '../src/model/job.ts';
import { createJob, deleteJob, finishJob } from '../src/scheduler/commands/jobs.ts';
import { outlooksOf } from '../src/scheduler/queries/job-outlook.ts';
import { Random } from '../test/simulation/random.ts';
import { alice, bob, HOUR, hosts, job, Site } from '../test/support/site.ts';
import { type Benchmark, interleave, timed } from './support/benchmark.ts';

const HOSTS = 1000;
const [LONG, SHORT] = [100_000, 100];
const ROUNDS = 5;
const CALLS = 20;

/** A full site whose queue is kept at one length. Hardly two of its jobs have the same amounts and duration. */
class Backlog {
  private readonly site = new Site(hosts(HOSTS, { resources: { cpu: 32, memory: '128Gi' } }));
  private readonly random = new Random(1);
  private readonly length: number;

  constructor(length: number) {
    this.length = length;
    while (this.site.state.waiting.size < SHORT) this.submit();
    // The rest are copied in, as a process that starts loads them.
    const [model] = this.site.state.waiting;
    while (this.site.state.waiting.size < length) {
      const { demand, durationSeconds } = this.someJob();
      const serial = ++this.site.state.seq;
      const record = { ...model, id: `job-${serial}`, serial, demand, durationSeconds } as Job;
      this.site.state.apply({ kind: 'jobs', record, removed: false });
    }
  }

  /** The milliseconds of one submission, which is then cancelled. */
  async timeSubmit(): Promise<number> {
    const made: Job[] = [];
    const time = await timed(() => made.push(this.submit()), CALLS);
    for (const { id, project } of made) this.site.call(deleteJob, project === 'red' ? alice : bob, id);
    return time;
  }

  /** The milliseconds of one finish, with the starts that it allows. */
  async timeFinish(): Promise<number> {
    const { state } = this.site;
    const finishOne = () => {
      const [loan] = this.random
        .pick(state.inventory.matching().filter(({ loans }) => loans.size > 0))
        .loans.values();
      this.site.call(finishJob, loan!.job.project === 'red' ? alice : bob, loan!.job.id);
    };
    const time = await timed(finishOne, CALLS);
    while (state.waiting.size < this.length) this.submit();
    return time;
  }

  /** The milliseconds to explain the first thousand waiting jobs. */
  timePage(): Promise<number> {
    const page = [...this.site.state.waiting].slice(0, 1000);
    return timed(() => page.map(outlooksOf(this.site, page)));
  }

  private someJob() {
    const { random } = this;
    const resources = { cpu: random.int(8, 32), memory: `${random.int(8_000, 128_000)}Mi` };
    return job({
      count: random.pick([1, 1, 1, 2, 8]),
      resources,
      durationSeconds: random.int(60, 24 * HOUR),
    });
  }

  private submit(): Job {
    return this.site.call(createJob, this.random.pick([alice, bob]), this.someJob());
  }
}

export const queue: Benchmark = async () => {
  const [long, short] = [new Backlog(LONG), new Backlog(SHORT)];
  const compare = async (work: string, measure: (backlog: Backlog) => Promise<number>) => ({
    work: `${work}, 100,000 waiting against 100`,
    unit: 'ms',
    ...(await interleave(
      ROUNDS,
      () => measure(long),
      () => measure(short),
    )),
  });
  return [
    await compare('a submit', (backlog) => backlog.timeSubmit()),
    await compare('a finish and the starts after it', (backlog) => backlog.timeFinish()),
    await compare('reasons and expected starts for a page', (backlog) => backlog.timePage()),
  ];
};
