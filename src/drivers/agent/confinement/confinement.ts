// Decides how far this host confines people, and is what the rest of the agent asks about it.
import { existsSync } from 'node:fs';
import type { Grant } from '../../../client/index.ts';
import { type Log, type Pass, warningOnce } from '../../loop/backend.ts';
import type { Tenancy } from '../access/gate.ts';
import type { Host } from '../access/host.ts';
import type { LeaseAccount } from '../access/tenancies.ts';
import { cudaDevices, type GpuFinder } from '../gpus.ts';
import { readTopology } from '../inventory.ts';
import { type JobGroup, jobScope, PlainCgroups } from '../jobs/cgroups.ts';
import { DEFAULT_SLICE_FILE } from './host-files.ts';
import { gpuNamesOf, gpusOf, type Hardware, LeaseCpus, limitsOf } from './limits.ts';
import { Slices } from './slices.ts';
import {
  findSupport,
  loadCudaDevices,
  memoryProperties,
  NO_SYSTEMD,
  propertiesOf,
  readDefaults,
} from './systemd.ts';

/** Where a job runs, and what it is told about that. */
export interface Enclosure extends JobGroup {
  readonly cudaDevices: readonly string[];
  readonly gpuUuids: readonly string[];
}

interface ConfinementSettings {
  readonly host: Host;
  readonly gpus: GpuFinder;
  readonly isEnforcing: boolean;
  readonly log: Log;
}

export class Confinement {
  private readonly settings: ConfinementSettings;
  private readonly slices: Slices;
  private readonly plainCgroups: PlainCgroups;
  private readonly leaseCpus = new LeaseCpus();
  private support = NO_SYSTEMD;

  constructor(settings: ConfinementSettings) {
    this.settings = settings;
    this.slices = new Slices(settings.host, settings.isEnforcing, warningOnce(settings.log));
    this.plainCgroups = new PlainCgroups(settings.log);
  }

  /** True while processes are being ended. The next pass should then come soon. */
  get isEvicting(): boolean {
    return this.slices.isEvicting;
  }

  private get confinesJobs(): boolean {
    return this.settings.isEnforcing && this.support.obstacle === null;
  }

  /** The drop-in shuts every account out of the GPUs. So holders need their share even while the agent observes. */
  private get confinesLogins(): boolean {
    return this.support.scopeProperties !== null && existsSync(DEFAULT_SLICE_FILE);
  }

  /** Finds out what the host can enforce, and says what it cannot. */
  async start(isDryRun: boolean): Promise<void> {
    const { isEnforcing, log } = this.settings;
    this.support = await findSupport();
    const { obstacle } = this.support;
    if (!isEnforcing) {
      if (this.confinesLogins)
        log(
          'warn',
          'Logins are still confined; to end that, run "leasehold agent install" without --enforce',
        );
    } else if (obstacle !== null) {
      log(
        'warn',
        `This host cannot keep logins and jobs to their GPUs, CPUs and memory, because ${obstacle}`,
      );
    } else if (!this.confinesLogins) {
      log(
        'warn',
        'Logins can use every GPU, CPU and all memory until "leasehold agent install --enforce" is run',
      );
    }
    if (!isDryRun && (this.confinesJobs || this.confinesLogins)) await loadCudaDevices();
  }

  /** Returns the pass with every running lease pinned to its CPUs, so that jobs keep off those too. */
  async withLeaseCpus(pass: Pass): Promise<Pass> {
    if (!this.confinesLogins) return pass;
    return { ...pass, grants: this.leaseCpus.pin(pass.grants, await readTopology()) };
  }

  /** Confines the accounts. Returns a pass that withholds each report until the report is true of the host. */
  async confineLogins(
    pass: Pass,
    accounts: readonly LeaseAccount[],
    tenancies: readonly Tenancy[],
  ): Promise<Pass> {
    if (!this.confinesLogins) return pass;
    const unsettled = await this.slices.enforce(pass, accounts, tenancies, await this.hardware(pass));
    return {
      ...pass,
      report: (grant, report) => void (unsettled.has(grant.id) || pass.report(grant, report)),
    };
  }

  /** Whether a job must wait, because a lease that has just shrunk may still be using its GPUs. */
  mustWait(job: Grant, { grants, providers }: Pass): boolean {
    if (!this.confinesLogins || gpuNamesOf(job, providers[0]).length === 0) return false;
    return grants.some(
      ({ lease, want, state }) => lease !== undefined && want === 'present' && state === null,
    );
  }

  /** Prepares the cgroup of a job. It throws if the job would not get all of its GPUs. */
  async enclose(job: Grant, cpus: readonly number[], pass: Pass): Promise<Enclosure> {
    const hardware = await this.hardware(pass);
    const gpus = gpusOf([job], hardware);
    const usable = gpus.filter(({ minor }) => minor !== null || !this.confinesJobs).map(({ name }) => name);
    const missing = gpuNamesOf(job, hardware.provider).find((name) => !usable.includes(name));
    if (missing !== undefined) throw new Error(`it cannot find the device of GPU ${missing}`);
    const limits = limitsOf([job], cpus, hardware);
    const properties = this.confinesJobs
      ? propertiesOf(limits, await readDefaults())
      : memoryProperties(limits.memoryBytes);
    const { scopeProperties } = this.support;
    return {
      ...(scopeProperties
        ? jobScope(job.id, [...scopeProperties, ...properties])
        : await this.plainCgroups.make(job.id, limits.memoryBytes)),
      cudaDevices: cudaDevices(gpus, hardware.gpus, this.confinesJobs),
      gpuUuids: gpus.map(({ uuid }) => uuid),
    };
  }

  private async hardware({ providers }: Pass): Promise<Hardware> {
    return { topology: await readTopology(), gpus: await this.settings.gpus.known(), provider: providers[0] };
  }
}
