import { join } from 'node:path';
import { isTransient } from '../../../client/errors.ts';
import type { Client, Grant, GrantReport } from '../../../client/index.ts';
import { failed, type Log, messageOf, type Pass, SECRETS_WITHHELD, secretsOf } from '../../loop/backend.ts';
import type { DriverContext } from '../../loop/serve.ts';
import { type Exemptions, UnusableAccount } from '../accounts.ts';
import type { Confinement } from '../confinement/confinement.ts';
import { readTopology } from '../inventory.ts';
import { loadRuns } from './adoption.ts';
import { chooseCpus, countCpusOfOtherLeases } from './cpu-choice.ts';
import { checkpointOf, finalReport, isEnding, nextGrantStart, windDown } from './ending.ts';
import { downloadFolder } from './folder.ts';
import { accountFor, launch, removeRunFiles } from './launch.ts';
import { LogShipper } from './log-shipper.ts';
import { isGone, pinTree } from './process-tree.ts';
import { type Run, saveRun } from './run-record.ts';

const POLL_MS = 400;
/**
 * How long a job's final report waits for the rest of its log. The wait is short if another grant needs that
 * report.
 */
const LOG_WAIT_SECONDS = 60;
const URGENT_LOG_WAIT_SECONDS = 2;

export function jobsFolderOf(stateDir: string, host: string): string {
  return join(stateDir, 'jobs', host);
}

/** Runs the jobs of one host. */
export class JobRunner {
  private readonly folder: string;
  private readonly exemptions: Exemptions;
  private readonly client: Client;
  private readonly log: Log;
  private readonly confinement: Confinement;
  private readonly shipper: LogShipper;
  private readonly runs = new Map<string, Run>();
  /** The time since which each finished run's report has waited for its log. */
  private readonly waitingSince = new Map<string, number>();
  /** The runs whose final report has been made, which need no more polling. */
  private readonly reported = new Set<string>();
  /** The driver's name, or null while the server is unreachable. */
  private driver: string | null = null;

  constructor(
    host: string,
    exemptions: Exemptions,
    confinement: Confinement,
    { client, stateDir, log }: DriverContext,
  ) {
    this.folder = jobsFolderOf(stateDir, host);
    this.exemptions = exemptions;
    this.client = client;
    this.log = log;
    this.confinement = confinement;
    this.shipper = new LogShipper(client, log);
  }

  /**
   * Adopts the jobs of an earlier agent, and starts to poll. Polling is needed because adopted jobs are not
   * this process's children.
   */
  async watch(wake: () => void, signal: AbortSignal): Promise<void> {
    const warn = (file: string): void =>
      this.log('warn', `${file} is damaged; its job is still followed, but can save no more checkpoints`);
    for (const run of await loadRuns(this.folder, warn)) this.runs.set(run.grant, run);
    const look = async (run: Run): Promise<void> => {
      if (this.reported.has(run.grant)) return;
      if (this.driver !== null) void this.shipper.ship(this.driver, run);
      if (await isEnding(run)) wake();
    };
    const timer = setInterval(() => {
      for (const run of this.runs.values()) look(run).catch(wake);
    }, POLL_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  }

  /**
   * Handles running jobs first and then starts new ones. An error with one job does not hold up the others.
   */
  async enforce(pass: Pass): Promise<void> {
    this.driver = (pass.isCurrent && !pass.isDryRun && pass.providers[0]?.driver) || null;
    const grants = new Map(
      pass.grants.flatMap((grant) => (grant.job && !grant.shell ? [[grant.id, grant] as const] : [])),
    );
    const unstarted = [...grants.values()].filter(({ id }) => !this.runs.has(id));
    const faults: unknown[] = [];
    const note = (error: unknown): void => void faults.push(error);
    await Promise.all(
      [...this.runs.values()].map((run) => this.superviseRun(run, grants.get(run.grant), pass).catch(note)),
    );
    for (const grant of unstarted) {
      const report = await this.startOrReport(grant, pass).catch(note);
      if (report) pass.report(grant, report);
    }
    if (faults.length > 0) throw faults[0];
  }

  /**
   * Handles a grant that has no processes here: it starts the job if it should, and returns what to report.
   */
  private async startOrReport(grant: Grant, pass: Pass): Promise<GrantReport | undefined> {
    const { want, state, provider } = grant;
    if (want === 'absent') return { state: 'absent' };
    if (want === 'upcoming' || state === 'failed') return undefined;
    if (grant.image !== undefined)
      return failed(
        `${provider} runs commands, and not images; leave the image out, or choose hosts with runs=image`,
        'work',
      );
    // A job without a command only holds capacity for its caller, who must answer any notice.
    if (grant.command === undefined) return { state: 'present' };
    if (want === 'leaving') return { state: 'absent' };
    if (state === 'present')
      return failed(`the agent of ${provider} has lost its record of the job, and will not start it twice`);
    if (!secretsOf(grant)) return failed(SECRETS_WITHHELD, 'work');
    return pass.isCurrent && !this.confinement.mustWait(grant, pass) ? this.start(grant, pass) : undefined;
  }

  private async start(grant: Grant, pass: Pass): Promise<GrantReport> {
    try {
      const account = await accountFor(grant, this.exemptions);
      const cpus = await this.cpusFor(grant, pass);
      const folder = join(this.folder, encodeURIComponent(grant.id));
      await pass.act(`start job ${grant.job} as ${account.login} on CPUs ${cpus}`, async () => {
        const enclosure = await this.confinement.enclose(grant, cpus, pass);
        const carried = grant.folder && downloadFolder(this.client, grant);
        this.runs.set(grant.id, await launch({ grant, account, cpus, enclosure, folder, carried }));
      });
      return { state: 'present' };
    } catch (error) {
      // A download that the network broke off is tried again in the next pass.
      if (isTransient(error)) throw error;
      // An account is its user's affair. Blaming the host would let one user quarantine every host.
      if (error instanceof UnusableAccount) return failed(error.message, 'work');
      return failed(`the agent of ${grant.provider} could not start it: ${messageOf(error)}`, 'host');
    }
  }

  private async cpusFor(job: Grant, { grants }: Pass): Promise<number[]> {
    const others = grants.filter(
      ({ id, resources }) => id !== job.id && resources.cpu && !this.reported.has(id),
    );
    const taken = others.flatMap(({ id }) => this.runs.get(id)?.cpus ?? []);
    return chooseCpus(job, grants, taken, await readTopology());
  }

  /**
   * Stops a run if it must end, and reports on it. A run whose grant is not listed must end, but only if the
   * list is current and this host is the driver's: an agent with another driver's token sees no grants at
   * all.
   */
  private async superviseRun(found: Run, grant: Grant | undefined, pass: Pass): Promise<void> {
    if (!grant && (!pass.isCurrent || pass.providers.length === 0)) return;
    let run = found;
    if (!this.reported.has(run.grant) && !isGone(run)) {
      run = await windDown(run, grant?.want ?? 'absent', pass);
      this.runs.set(run.grant, run);
      if (!isGone(run)) return grant && this.reportRunning(run, grant, pass);
    }
    if (!grant) return this.forget(run, pass);
    const waitSeconds = nextGrantStart(pass) <= pass.now ? URGENT_LOG_WAIT_SECONDS : LOG_WAIT_SECONDS;
    if (!this.reported.has(run.grant) && this.awaitsLog(run, waitSeconds, pass)) return;
    pass.report(grant, await finalReport(run, grant));
    this.reported.add(run.grant);
  }

  private async reportRunning(run: Run, grant: Grant, pass: Pass): Promise<void> {
    if (grant.want === 'absent') return;
    pass.report(grant, { state: 'present', checkpoint: await checkpointOf(run, grant) });
    const conflicts = countCpusOfOtherLeases(grant, run.cpus, pass.grants);
    if (conflicts === 0) return;
    const cpus = await this.cpusFor(grant, pass);
    if (countCpusOfOtherLeases(grant, cpus, pass.grants) >= conflicts) return;
    await pass.act(`move job ${run.job} to CPUs ${cpus}, off a lease’s pins`, async () => {
      await pinTree(run, cpus);
      this.runs.set(run.grant, await saveRun({ ...run, cpus }));
    });
  }

  /**
   * Whether to go on waiting for a run's log to be sent. Time during which the server is unreachable does not
   * count.
   */
  private awaitsLog(run: Run, waitSeconds: number, { isCurrent, isDryRun, now }: Pass): boolean {
    if (isDryRun || this.shipper.isComplete(run)) return false;
    if (this.driver !== null) void this.shipper.ship(this.driver, run);
    const since = isCurrent ? Math.min(now, this.waitingSince.get(run.grant) ?? now) : Infinity;
    this.waitingSince.set(run.grant, since);
    return now < since + waitSeconds;
  }

  private async forget(run: Run, pass: Pass): Promise<void> {
    if (this.awaitsLog(run, LOG_WAIT_SECONDS, pass)) return;
    await pass.act(`clear up after job ${run.job}`, () => removeRunFiles(run));
    for (const each of [this.runs, this.waitingSince, this.reported]) each.delete(run.grant);
    this.shipper.forget(run);
  }
}
