import { join } from 'node:path';
import type { Grant, GrantReport } from '../../../client/index.ts';
import { failed, type Log, messageOf, type Pass } from '../../loop/backend.ts';
import type { Surroundings } from '../../loop/serve.ts';
import { UnusableAccount } from '../accounts.ts';
import type { Exemptions } from '../exemptions.ts';
import { readTopology } from '../inventory/topology.ts';
import { loadRuns } from './adoption.ts';
import { Cgroups } from './cgroups.ts';
import { checkpointOf, finalReport, isEnding, nextDue, windDown } from './ending.ts';
import { type Run, saveRun } from './folder.ts';
import { accountFor, gpusOf, launch, removeTraces } from './launch.ts';
import { chooseCpus, trespasses } from './pins.ts';
import { LogShipper } from './shipper.ts';
import { isGone, pinTree } from './tree.ts';

const LOOK_EVERY_MS = 400;
/** How long a final report waits for the rest of the log, and how long if another grant is waiting for that report. */
const LOG_PATIENCE_SECONDS = 60;
const HURRIED_LOG_PATIENCE_SECONDS = 2;

/** Runs the jobs of one host. */
export class JobRunner {
  readonly folder: string;
  private readonly exemptions: Exemptions;
  private readonly log: Log;
  private readonly cgroups: Cgroups;
  private readonly shipper: LogShipper;
  private readonly runs = new Map<string, Run>();
  /** Since when each finished run's report has waited for its log. */
  private readonly waitingSince = new Map<string, number>();
  /** The runs whose final report is made, which need no more looks. */
  private readonly settled = new Set<string>();
  /** Null while the server is away. */
  private driver: string | null = null;

  constructor(host: string, exemptions: Exemptions, { client, stateDir, log }: Surroundings) {
    this.folder = join(stateDir, 'jobs', host);
    this.exemptions = exemptions;
    this.log = log;
    this.cgroups = new Cgroups(log);
    this.shipper = new LogShipper(client, log);
  }

  /** Adopts the jobs of an earlier agent. They are not its children, so it has to look for their ends. */
  async watch(wake: () => void, signal: AbortSignal): Promise<void> {
    const warn = (file: string): void =>
      this.log('warn', `${file} is damaged; its job is still followed, but can save no more checkpoints`);
    for (const run of await loadRuns(this.folder, warn)) this.runs.set(run.grant, run);
    const look = async (run: Run): Promise<void> => {
      if (this.settled.has(run.grant)) return;
      if (this.driver !== null) void this.shipper.ship(this.driver, run);
      if (await isEnding(run)) wake();
    };
    const timer = setInterval(() => {
      for (const run of this.runs.values()) look(run).catch(wake);
    }, LOOK_EVERY_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  }

  /** Jobs that run come before jobs to start, and trouble with one holds up no other. */
  async enforce(pass: Pass): Promise<void> {
    this.driver = (pass.isCurrent && !pass.isDryRun && pass.providers[0]?.driver) || null;
    const grants = new Map(pass.grants.flatMap((grant) => (grant.job ? [[grant.id, grant] as const] : [])));
    const unstarted = [...grants.values()].filter(({ id }) => !this.runs.has(id));
    const faults: unknown[] = [];
    const note = (error: unknown): void => void faults.push(error);
    await Promise.all(
      [...this.runs.values()].map((run) => this.tend(run, grants.get(run.grant), pass).catch(note)),
    );
    for (const grant of unstarted) {
      const report = await this.answer(grant, pass).catch(note);
      if (report) pass.report(grant, report);
    }
    if (faults.length > 0) throw faults[0];
  }

  /** For a grant with no processes here. */
  private async answer(grant: Grant, pass: Pass): Promise<GrantReport | undefined> {
    const { want, state, provider } = grant;
    if (want === 'absent') return { state: 'absent' };
    if (want === 'upcoming' || state === 'failed') return undefined;
    if (grant.image !== undefined)
      return failed(
        `${provider} runs commands, and not images; leave the image out, or choose hosts with runs=image`,
      );
    // Its caller uses the capacity, and so is the one to answer a notice.
    if (grant.command === undefined) return { state: 'present' };
    if (want === 'leaving') return { state: 'absent' };
    if (state === 'present')
      return failed(`the agent of ${provider} has lost its record of the job, and will not start it twice`);
    return pass.isCurrent ? this.start(grant, pass) : undefined;
  }

  private async start(grant: Grant, pass: Pass): Promise<GrantReport> {
    try {
      const account = await accountFor(grant, this.exemptions);
      const cpus = await this.cpusFor(grant, pass);
      const gpus = gpusOf(grant, pass.providers[0]);
      const folder = join(this.folder, encodeURIComponent(grant.id));
      await pass.act(`start job ${grant.job} as ${account.login} on CPUs ${cpus}`, async () => {
        this.runs.set(grant.id, await launch({ grant, account, cpus, gpus, folder }, this.cgroups));
      });
      return { state: 'present' };
    } catch (error) {
      if (error instanceof UnusableAccount) return failed(error.message);
      return failed(`the agent of ${grant.provider} could not start it: ${messageOf(error)}`);
    }
  }

  private async cpusFor(job: Grant, { grants }: Pass): Promise<number[]> {
    const others = grants.filter(
      ({ id, resources }) => id !== job.id && resources.cpu && !this.settled.has(id),
    );
    const taken = others.flatMap(({ id }) => this.runs.get(id)?.cpus ?? []);
    return chooseCpus(job, grants, taken, await readTopology());
  }

  /**
   * A run whose grant is no longer listed has no right to the host. But only the server can say that,
   * and an agent with another driver's token is told of no grants at all.
   */
  private async tend(found: Run, grant: Grant | undefined, pass: Pass): Promise<void> {
    if (!grant && (!pass.isCurrent || pass.providers.length === 0)) return;
    let run = found;
    if (!this.settled.has(run.grant) && !isGone(run)) {
      run = await windDown(run, grant?.want ?? 'absent', pass);
      this.runs.set(run.grant, run);
      if (!isGone(run)) return grant && this.keep(run, grant, pass);
    }
    if (!grant) return this.forget(run, pass);
    const patience = nextDue(pass) <= pass.now ? HURRIED_LOG_PATIENCE_SECONDS : LOG_PATIENCE_SECONDS;
    if (!this.settled.has(run.grant) && this.awaitsLog(run, patience, pass)) return;
    pass.report(grant, await finalReport(run, grant));
    this.settled.add(run.grant);
  }

  private async keep(run: Run, grant: Grant, pass: Pass): Promise<void> {
    if (grant.want === 'absent') return;
    pass.report(grant, { state: 'present', checkpoint: await checkpointOf(run, grant) });
    const trespassing = trespasses(grant, run.cpus, pass.grants);
    if (trespassing === 0) return;
    const cpus = await this.cpusFor(grant, pass);
    if (trespasses(grant, cpus, pass.grants) >= trespassing) return;
    await pass.act(`move job ${run.job} to CPUs ${cpus}, off a lease’s pins`, async () => {
      await pinTree(run, cpus);
      this.runs.set(run.grant, await saveRun({ ...run, cpus }));
    });
  }

  /** Time during which the server is away does not count. */
  private awaitsLog(run: Run, patienceSeconds: number, { isCurrent, isDryRun, now }: Pass): boolean {
    if (isDryRun || this.shipper.isComplete(run)) return false;
    if (this.driver !== null) void this.shipper.ship(this.driver, run);
    const since = isCurrent ? Math.min(now, this.waitingSince.get(run.grant) ?? now) : Infinity;
    this.waitingSince.set(run.grant, since);
    return now < since + patienceSeconds;
  }

  private async forget(run: Run, pass: Pass): Promise<void> {
    if (this.awaitsLog(run, LOG_PATIENCE_SECONDS, pass)) return;
    await pass.act(`clear up after job ${run.job}`, () => removeTraces(run));
    for (const each of [this.runs, this.waitingSince, this.settled]) each.delete(run.grant);
    this.shipper.forget(run);
  }
}
