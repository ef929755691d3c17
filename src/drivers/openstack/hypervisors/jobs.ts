// Runs jobs as servers: boots them, warns them, resumes them after a shelve, and notices when they end.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Grant, GrantReport } from '../../../client/index.ts';
import { writePrivately } from '../../../terminal/files.ts';
import { failed, messageOf, SECRETS_WITHHELD, secondsOf, secretsOf } from '../../loop/backend.ts';
import type { Evictor } from '../nova/eviction.ts';
import { describeServer, OFFLOADED, type Server, type Servers } from '../nova/servers.ts';
import { type CloudContext, type CloudPass, ownerOf } from '../resource-kind.ts';
import { hasStatus, ignoring } from '../rest/service.ts';
import { bootServer, NotInProject, readConsole } from './job-server.ts';
import { ProjectLogins } from './project-login.ts';
import { DISPOSABLE_SPEC, type Tenancy } from './tenancies.ts';

/** The scheduler hears of a new aggregate a moment late, so a boot or an unshelve that finds no host is tried again. */
const MOST_ATTEMPTS = 4;
const RETRY_SECONDS = 3;
const NO_HOST = /No valid host/i;

function isShelved({ status }: Server): boolean {
  return status === OFFLOADED || status === 'SHELVED';
}

export class Jobs {
  readonly logins: ProjectLogins;
  private readonly context: CloudContext;
  private readonly servers: Servers;
  private readonly evictor: Evictor;
  private readonly endingsFile: string;
  /** The reports on runs that have ended by themselves, by grant. They are saved, because their servers are removed first. */
  private endings: Map<string, GrantReport> | undefined;
  /** The boots and unshelves that have been tried, by grant and server. */
  private readonly attempts = new Map<string, Map<string, { count: number; at: number }>>();
  private readonly withOutputSaved = new Set<string>();
  private readonly imageHasTpm = new Map<string, boolean>();
  private driver: string | undefined;

  constructor(context: CloudContext, servers: Servers, evictor: Evictor, endingsFile = 'job-endings.json') {
    this.context = context;
    this.servers = servers;
    this.evictor = evictor;
    this.logins = new ProjectLogins(context);
    this.endingsFile = join(context.stateDir, endingsFile);
  }

  endingOf({ id }: Grant): GrantReport | undefined {
    return this.endings?.get(id);
  }

  /** Whether nobody has any further use for the server of a run that is over. */
  isDoneWith(grant: Grant, { specs }: Server): boolean {
    return this.endingOf(grant)?.exitCode !== undefined || DISPOSABLE_SPEC in specs;
  }

  /** Forgets the grants that are no longer listed. Call it first in each pass. */
  async prepare({ grants }: CloudPass): Promise<void> {
    this.endings ??= await readFile(this.endingsFile, 'utf8')
      .then((text) => new Map<string, GrantReport>(JSON.parse(text)))
      .catch(() => new Map());
    const listed = new Set(grants.map(({ id }) => id));
    for (const known of [this.endings, this.attempts, this.withOutputSaved])
      for (const id of known.keys()) if (!listed.has(id)) known.delete(id);
  }

  /** Nova has no exit code, so a run has ended once its server has powered off. */
  async noticeEnd(pass: CloudPass, grant: Grant, server: Server): Promise<void> {
    const isOff = server.status === 'SHUTOFF' && server.task === undefined && server.node === grant.provider;
    if (!isOff || grant.image === undefined || this.endingOf(grant) || this.evictor.hasLocked(server)) return;
    const exitCode = await this.saveOutput(pass, grant, server, true);
    if (grant.want === 'leaving')
      return this.end(pass, grant, { state: 'absent', exitCode: exitCode === 0 ? 0 : undefined });
    const isCutShort = grant.command !== undefined && exitCode === undefined;
    const report = isCutShort
      ? failed(`${describeServer(server)} was powered off before its command ended`, 'work')
      : undefined;
    return this.end(pass, grant, report ?? { state: 'absent', exitCode });
  }

  /**
   * Passes a command's output on to Leasehold, and returns its exit code. Nova gives only the end of a console's
   * log, with no position in it, so the output is sent once, when the run is over.
   */
  async saveOutput(
    pass: CloudPass,
    grant: Grant,
    server: Server,
    needsExitCode = false,
  ): Promise<number | undefined> {
    const isOwn = server.name === `job-${grant.job}-${grant.copy}` || grant.image !== undefined;
    if (pass.isDryRun || !isOwn || (this.withOutputSaved.has(grant.id) && !needsExitCode)) return undefined;
    const { cloud, client, warn } = this.context;
    const reading = cloud.compute.post<{ output: string }>(`/servers/${server.id}/action`, {
      'os-getConsoleOutput': {},
    });
    const log = await reading.catch(needsExitCode ? ignoring(404, 409, 501) : () => undefined);
    const { output, exitCode } = readConsole(log?.output ?? '');
    this.withOutputSaved.add(grant.id);
    try {
      if (!client || !pass.isCurrent || output === '') return exitCode;
      this.driver ??= (await client.me()).driver;
      await client.grants(this.driver ?? '').appendLog(grant.id, { offset: 0, text: output });
    } catch (error) {
      warn(`Cannot pass on the output of job ${grant.job}: ${messageOf(error)}`);
    }
    return exitCode;
  }

  /** Looks after a job whose hosts are open to it, given the servers of its class. It returns the report, once there is one. */
  async run(pass: CloudPass, tenancy: Tenancy, own: readonly Server[]): Promise<GrantReport | undefined> {
    const [grant] = tenancy.staying;
    if (!grant) return undefined;
    const placed = own.filter(({ node }) => tenancy.staying.some(({ provider }) => provider === node));
    for (const server of placed) {
      if (grant.want === 'leaving') await this.evictor.warn(pass, server, secondsOf(grant.deadline));
      else await this.evictor.withdrawWarning(pass.act, server);
    }
    const report =
      grant.image === undefined
        ? await this.runWithoutImage(pass, tenancy, grant, own)
        : await this.runWithImage(pass, tenancy, grant, own);
    if (report?.state !== 'present') return report;
    const risks = await Promise.all(placed.map((server) => this.riskTo(server, grant)));
    return { ...report, message: risks.find(Boolean) ?? report.message };
  }

  /** The holder boots the servers. Those that a reclaim has shelved are resumed, as far as there is room. */
  private async runWithoutImage(
    pass: CloudPass,
    { staying }: Tenancy,
    grant: Grant,
    own: readonly Server[],
  ): Promise<GrantReport> {
    const room =
      staying.length - own.filter(({ node, task }) => node !== undefined || task !== undefined).length;
    const reclaimed = own.filter(
      (server) => isShelved(server) && server.task === undefined && server.deadline !== undefined,
    );
    let message: string | undefined;
    if (grant.want === 'present' && grant.onReclaim === 'shelve')
      for (const server of reclaimed.slice(0, Math.max(0, room)))
        message = (await this.resume(pass, grant, server)) ?? message;
    if (own.some(({ task }) => task !== undefined)) pass.lookAgain();
    return { state: 'present', message };
  }

  private async runWithImage(
    pass: CloudPass,
    { key }: Tenancy,
    grant: Grant,
    own: readonly Server[],
  ): Promise<GrantReport | undefined> {
    const server =
      own.find(({ node }) => node === grant.provider) ??
      own.find(({ status }) => status !== 'ERROR') ??
      own[0];
    if (!server && grant.want === 'leaving') return this.end(pass, grant, { state: 'absent' });
    if (!server && grant.state === 'present') return failed('its server was deleted', 'work');
    if (!server) return this.boot(pass, grant, key);
    if (server.status === 'ERROR' && !server.hasRun) return this.discard(pass, grant, server);
    if (server.task !== undefined) pass.lookAgain();
    if (isShelved(server) && server.task === undefined) {
      if (grant.want === 'leaving') return this.end(pass, grant, { state: 'absent' });
      // Its owner has shelved it during this run, and may unshelve it.
      if (grant.state === 'present' && server.deadline === undefined) return { state: 'present' };
      const trouble = await this.resume(pass, grant, server);
      return trouble === undefined ? undefined : failed(trouble, 'host');
    }
    if (server.node === undefined) return undefined;
    if (server.node === grant.provider) return { state: 'present' };
    return {
      state: 'present',
      message: `${describeServer(server)} is still on ${server.node}, and resumes once it has been shelved there`,
    };
  }

  /** Counts an attempt if one is due. Returns whether to try now, or undefined if all attempts are used up. */
  private mayTry(pass: CloudPass, grant: Grant, what: string): boolean | undefined {
    const byGrant = this.attempts.get(grant.id) ?? new Map<string, { count: number; at: number }>();
    const { count, at } = byGrant.get(what) ?? { count: 0, at: -Infinity };
    const isWaiting = pass.now < at + RETRY_SECONDS * count;
    if (count >= MOST_ATTEMPTS && !isWaiting) return undefined;
    pass.lookAgain();
    if (isWaiting || !pass.isCurrent) return false;
    if (!pass.isDryRun) this.attempts.set(grant.id, byGrant.set(what, { count: count + 1, at: pass.now }));
    return true;
  }

  private async boot(pass: CloudPass, grant: Grant, flavor: string): Promise<GrantReport | undefined> {
    if (!secretsOf(grant)) return failed(SECRETS_WITHHELD, 'work');
    if (grant.folder)
      return failed('a server cannot be given a folder; put the files in the image or on a volume', 'work');
    if (grant.state !== null) return undefined;
    const mayTry = this.mayTry(pass, grant, 'boot');
    if (mayTry === undefined) return failed(`Nova does not boot its server on ${grant.provider}`, 'host');
    if (!mayTry) return undefined;
    const project = ownerOf(grant) ?? '';
    try {
      await pass.act(`boot job ${grant.job} on ${grant.provider}`, async () => {
        await this.servers.reread(
          await bootServer(await this.logins.signIn(pass.act, project), grant, flavor),
        );
      });
      return undefined;
    } catch (error) {
      if (error instanceof NotInProject) return failed(error.message, 'work');
      this.logins.forget(project);
      if (hasStatus(error, 400, 403, 404, 409, 413))
        return failed(`OpenStack refuses its server: ${error.detail}`, 'work');
      // A cloud that does not answer is no fault of this host, so the attempt does not count.
      this.attempts.get(grant.id)?.delete('boot');
      throw error;
    }
  }

  /** Deletes a server that never ran. If it only found no host, a later pass boots another. */
  private async discard(pass: CloudPass, grant: Grant, server: Server): Promise<undefined> {
    const fault = server.fault ?? 'Nova gives no reason';
    if (!NO_HOST.test(fault) || grant.state === 'present')
      await this.end(pass, grant, failed(`its server did not start: ${fault}`));
    return void (await this.evictor.evict(pass, server, { reason: fault, action: 'delete' }, false));
  }

  /**
   * Unshelves a server. Only the hosts that the calendar chose offer its class, so it goes to one of them. Nova
   * accepts an unshelve that it cannot do, so only the count of attempts tells of that. Returns the trouble, if any.
   */
  private async resume(pass: CloudPass, grant: Grant, server: Server): Promise<string | undefined> {
    const mayTry = this.mayTry(pass, grant, server.id);
    if (mayTry === undefined)
      return `Nova does not unshelve ${describeServer(server)}; "openstack server event list ${server.id}" tells why`;
    // A zone that the server was booted in would keep it off the hosts of other zones.
    const argument = server.status === OFFLOADED ? { availability_zone: null } : null;
    if (mayTry)
      await pass.act(`unshelve ${describeServer(server)} for job ${grant.job}`, () =>
        this.servers.run(server.id, 'unshelve', argument).catch(ignoring(400, 403, 409)),
      );
    return undefined;
  }

  /** Says so if a reclaim would delete a server, although its job expects a shelve. */
  private async riskTo(server: Server, { want }: Grant): Promise<string | undefined> {
    if (DISPOSABLE_SPEC in server.specs) return undefined;
    const because = (cause: string): string =>
      `${describeServer(server)} cannot be shelved ${cause}, so a reclaim would delete it`;
    if (server.status === 'ERROR') return because('while its status is ERROR');
    if (want === 'leaving' && server.task !== undefined) return because(`while it is ${server.task}`);
    const { image } = server;
    if (image !== undefined && !this.imageHasTpm.has(image)) {
      const found = await this.context.cloud.image.find<{ hw_tpm_version?: string }>(`/images/${image}`);
      this.imageHasTpm.set(image, found?.hw_tpm_version !== undefined);
    }
    return this.imageHasTpm.get(image ?? '') ? because('with a virtual TPM') : undefined;
  }

  /** Records how a run has ended. The report is sent once its host is clear of it. */
  private async end(pass: CloudPass, { id }: Grant, report: GrantReport): Promise<undefined> {
    if (pass.isDryRun) return;
    pass.lookAgain();
    this.endings?.set(id, report);
    await writePrivately(this.endingsFile, JSON.stringify([...(this.endings ?? [])]));
  }
}
