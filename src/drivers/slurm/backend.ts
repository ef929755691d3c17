import type { Grant, GrantReport, NamedProviderRequest } from '../../client/index.ts';
import type { SlurmNode } from '../../importers/slurm/node.ts';
import { groupBy } from '../../model/values/lists.ts';
import { Failure } from '../../terminal/failure.ts';
import type { Environment } from '../../terminal/terminal.ts';
import {
  type Backend,
  failed,
  type Log,
  messageOf,
  type Pass,
  type Warn,
  warningOnce,
} from '../loop/backend.ts';
import type { DriverContext } from '../loop/serve.ts';
import { type Reservation, readJobs, readNodes, readReservations } from './cluster.ts';
import { cancel, evict, Occupants, type OutsiderPolicy } from './occupants.ts';
import { type Change, changesIn, type RunSlurm, slurmPrograms } from './programs.ts';
import { Reserver } from './reserver.ts';
import {
  type ClusterState,
  clashOf,
  type HolderKind,
  isOwn,
  isReserved,
  namePrefixOf,
  obstacleTo,
  type WantedReservation,
  wantedReservationsOf,
} from './wanted-reservations.ts';

export interface SlurmOptions {
  readonly run: RunSlurm;
  readonly log: Log;
  readonly holder: HolderKind;
  readonly outsiders: OutsiderPolicy;
}

/**
 * Describes a node as a provider. A draining node stays up until its last job ends, so that no lease is moved
 * away from its work.
 */
function providerOf({ name, status, resources, labels }: SlurmNode): NamedProviderRequest {
  const isDown = status === 'down' || status === 'drained';
  return { name, status: isDown ? 'down' : 'up', resources, labels: { ...labels, runs: 'sbatch' } };
}

function isRunning({ want, state }: Grant): boolean {
  return want === 'present' && state === 'present';
}

/**
 * Sorts grants into those to reserve for and those that fail. A node that is reserved already is kept,
 * whatever clashes with it.
 */
function triage(pass: Pass, cluster: ClusterState): { grants: Grant[]; failures: Map<Grant, string> } {
  const foreign = [...cluster.reservations.values()].filter(({ name }) => !isOwn(name));
  const failures = new Map<Grant, string>();
  const grants = pass.grants.filter((grant) => {
    if (grant.want === 'absent' || grant.state === 'absent') return false;
    // A node that Slurm has stopped listing is reported down, and may return within the server's grace.
    if (!cluster.nodes.has(grant.provider) && isRunning(grant) && isReserved(grant, cluster)) return true;
    const obstacle = obstacleTo(grant, cluster);
    const failure = obstacle ?? clashOf(grant, foreign, pass);
    const isKept = !failure || (!obstacle && isReserved(grant, cluster));
    if (failure && !(isKept && grant.want === 'present')) failures.set(grant, failure);
    return isKept;
  });
  return { grants, failures };
}

/** Whether a lease still has a reservation on a node that it has given up, and holds in no other way. */
function isStillReserved(
  grant: Grant,
  reservations: Iterable<Reservation>,
  wantedByName: ReadonlyMap<string, WantedReservation>,
): boolean {
  return [...reservations].some(
    ({ name, nodes }) =>
      name.startsWith(namePrefixOf(grant)) &&
      nodes.includes(grant.provider) &&
      !wantedByName.get(name)?.nodes.includes(grant.provider),
  );
}

function reportOn(
  { provider, want }: Grant,
  wanted: WantedReservation,
  occupants: Occupants,
): GrantReport | undefined {
  if (want === 'upcoming') return { state: 'present' };
  const isClear = occupants.outsidersOn(provider).length === 0;
  return isClear ? { state: 'present', busy: occupants.isUsing(wanted, provider) } : undefined;
}

/** Enforces leases as Slurm reservations. */
export class SlurmBackend implements Backend {
  private readonly options: SlurmOptions;
  private readonly warn: Warn;

  constructor(options: SlurmOptions) {
    this.options = options;
    this.warn = warningOnce(options.log);
  }

  async inventory(): Promise<NamedProviderRequest[]> {
    const nodes = await readNodes(this.options.run);
    for (const [gres, [first]] of groupBy(nodes, ({ unreadGres }) => unreadGres))
      if (gres) this.warn(`The Gres of ${first?.name} cannot be read, and is not counted: ${gres}`);
    return nodes.map(providerOf);
  }

  async enforce(pass: Pass): Promise<void> {
    const { run, holder: holderKind } = this.options;
    const [nodes, reservations] = await Promise.all([readNodes(run), readReservations(run)]);
    const cluster = { holderKind, reservations, nodes: new Set(nodes.map(({ name }) => name)) };
    const { grants, failures } = triage(pass, cluster);
    const wantedByName = wantedReservationsOf(grants, holderKind, pass);
    const change = changesIn(pass, run, this.warn);
    const reserver = new Reserver(run, change, pass, wantedByName, reservations);
    await reserver.reserve();
    const met = [...wantedByName.values()].filter((wanted) => reserver.isMet(wanted));
    const occupants = await this.clear(
      change,
      pass,
      wantedByName,
      pass.isDryRun ? [...wantedByName.values()] : met,
    );
    for (const wanted of wantedByName.values()) {
      const message = reserver.failureOf(wanted);
      for (const grant of wanted.grants.filter((each) => !failures.has(each))) {
        const report = reserver.isMet(wanted) && reportOn(grant, wanted, occupants);
        if (report) pass.report(grant, report);
        // A failure would move the lease and cancel its jobs, so a refused extension waits for the old end.
        else if (message && !(isRunning(grant) && reserver.isInForce(wanted, grant.provider)))
          failures.set(grant, message);
      }
    }
    // Only a missing node is the host's fault. A refusal says nothing of a node's health.
    for (const [grant, message] of failures)
      pass.report(grant, failed(message, cluster.nodes.has(grant.provider) ? 'work' : 'host'));
    for (const grant of pass.grants.filter(({ want }) => want === 'absent')) {
      const isThere =
        isStillReserved(grant, reserver.reservations.values(), wantedByName) || occupants.lingers(grant);
      if (!isThere) pass.report(grant, { state: 'absent' });
    }
  }

  /**
   * Removes the jobs that should not run where they do. Jobs in a reservation that was made by hand are left
   * alone.
   */
  private async clear(
    change: Change,
    pass: Pass,
    wantedByName: ReadonlyMap<string, WantedReservation>,
    met: readonly WantedReservation[],
  ): Promise<Occupants> {
    const { run, outsiders } = this.options;
    const occupants = new Occupants(await readJobs(run), wantedByName);
    if (!pass.isCurrent) return occupants;
    for (const job of occupants.strays()) await cancel(change, job, 'its lease has given up the node');
    const due =
      outsiders === 'wait'
        ? []
        : met.flatMap(({ grants }) => grants).filter(({ want }) => want === 'present');
    const inTheWay = due.flatMap(({ provider }) => occupants.outsidersOn(provider));
    for (const job of new Map(inTheWay.map((each) => [each.id, each])).values()) {
      if (job.isCompleting) continue;
      if (job.reservation === undefined) await evict(change, job);
      else if (!isOwn(job.reservation))
        this.warn(
          `Job ${job.id} of ${job.user} stays on a leased node: it runs in the reservation ${job.reservation}`,
        );
    }
    return occupants;
  }
}

/**
 * Creates the back end. It fails if `scontrol` is missing, but waits for an unreachable controller, except in
 * a dry run.
 */
export async function openSlurm(
  env: Environment,
  { log, isDryRun }: DriverContext,
  options: Pick<SlurmOptions, 'holder' | 'outsiders'>,
): Promise<Backend> {
  const run = slurmPrograms(env);
  await run('scontrol', ...(isDryRun ? ['show', 'config'] : ['--version'])).catch((error: unknown) => {
    throw new Failure('unavailable', messageOf(error));
  });
  return new SlurmBackend({ run, log, ...options });
}
