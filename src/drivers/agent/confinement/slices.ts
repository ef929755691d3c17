// Keeps each account's slice, which holds its logins, cron jobs and user services, to what it has leased.
import { existsSync } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import type { Grant } from '../../../client/index.ts';
import { formatAmount } from '../../../model/values/amounts.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { isSame } from '../../../model/values/patch.ts';
import { messageOf, type Pass, secondsOf, type Warn } from '../../loop/backend.ts';
import type { Tenancy } from '../access/gate.ts';
import type { Host, UserProcess } from '../access/host.ts';
import { Evictions } from '../access/lease-end.ts';
import type { LeaseAccount } from '../access/tenancies.ts';
import { findEntry } from '../accounts.ts';
import { listProcesses, readProcessFile } from '../processes.ts';
import { ALL_DEVICES, exemptionFile } from './host-files.ts';
import { accountLimits, gpuNamesOf, gpusOf, type Hardware } from './limits.ts';
import {
  type Defaults,
  type Limits,
  output,
  propertiesOf,
  RUNTIME_UNITS,
  readDefaults,
  setProperties,
  USER_SLICES,
  uidsIn,
} from './systemd.ts';

/** Asking whether an account is exempt takes several programs, so the answer is reused for this long. */
const EXEMPTION_FRESH_SECONDS = 30;
const SKEW_SECONDS = 5;
const NO_GROUP = 65_534;
const SHARED_MEMORY = '/dev/shm';

/** An account that a grant has let in. */
interface Holder {
  readonly tenancy: Tenancy;
  /** The grants that it holds now. */
  readonly held: readonly Grant[];
  /** The grants that are over, and whose processes may still be ending. */
  readonly over: readonly Grant[];
}

interface Setting {
  readonly description: string;
  readonly properties: readonly string[];
}

function wasSetByAgent(uid: number): boolean {
  return existsSync(`${RUNTIME_UNITS}/user-${uid}.slice.d/50-DevicePolicy.conf`);
}

/**
 * Whether an account has become exempt since the install wrote its drop-ins, or has ceased to be. One that cannot
 * be found keeps its exemption, because a directory that is down would otherwise confine the administrators.
 */
async function isMisfiled(uid: number, isExempt: boolean): Promise<boolean> {
  if (!existsSync(exemptionFile(uid).path)) return isExempt;
  return !isExempt && (await findEntry('passwd', String(uid))).length > 0;
}

/**
 * An upcoming grant that has a tenancy directly follows the account's last one. It counts as held, so that work
 * on a GPU that is in both leases goes on.
 */
function holdersOf(
  { now }: Pass,
  accounts: readonly LeaseAccount[],
  tenancies: readonly Tenancy[],
): Holder[] {
  return [...groupBy(tenancies, ({ uid }) => uid)].flatMap(([uid, own]): Holder | [] => {
    const grants = accounts
      .filter((account) => account.uid === uid && account.obstacle === null)
      .map(({ grant }) => grant)
      .filter(({ id }) => own.some(({ grant }) => grant === id))
      .filter(({ want, start }) => want !== 'upcoming' || secondsOf(start) <= now + SKEW_SECONDS);
    const held = grants.filter(({ want }) => want !== 'absent');
    const over = grants.filter(({ want }) => want === 'absent');
    return own[0] && grants.length > 0 ? { tenancy: own[0], held, over } : [];
  });
}

function describeLimits({ minors, cpus, memoryBytes }: Limits): string {
  const gpus = minors.map((minor) => `/dev/nvidia${minor}`).join(', ') || 'no GPU';
  return `${gpus}, CPUs ${cpus} and ${memoryBytes === null ? 'all' : formatAmount('memory', memoryBytes)} memory`;
}

/** Once all of an account's leases are over, it loses its GPUs at once, and keeps the rest while its work ends. */
function holderSetting(holder: Holder, { grants }: Pass, hardware: Hardware, defaults: Defaults): Setting {
  const { tenancy, held, over } = holder;
  const limits =
    held.length > 0
      ? accountLimits(held, grants, hardware)
      : { ...accountLimits(over, grants, hardware), minors: [] };
  return {
    description: `confine ${tenancy.login} to ${describeLimits(limits)}`,
    properties: propertiesOf(limits, defaults),
  };
}

/** Returns the setting of an account with no lease. Of two values for one property, the later counts. */
function otherSetting(uid: number, isExempt: boolean, { topology }: Hardware, defaults: Defaults): Setting {
  const { cpus, nodes } = topology;
  const all = propertiesOf({ minors: [], cpus, cpuPercent: null, nodes, memoryBytes: null }, defaults);
  return isExempt
    ? {
        description: `free uid ${uid}, which is exempt`,
        properties: [...all, ...ALL_DEVICES],
      }
    : {
        description: `confine uid ${uid} as an account with no lease`,
        properties: [...all, `CPUQuota=${defaults.cpuQuota}`, `MemoryMax=${defaults.memoryMax}`],
      };
}

/** Returns the minors of the GPUs that a process has open or mapped. */
async function openMinors({ pid }: UserProcess): Promise<number[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  const paths = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
  const text = [...paths, readProcessFile(pid, 'maps')].join('\n');
  return Array.from(text.matchAll(/(?:^| )\/dev\/nvidia(\d+)(?: \(deleted\))?$/gm), ([, minor]) =>
    Number(minor),
  );
}

export class Slices {
  private readonly host: Host;
  private readonly isEnforcing: boolean;
  private readonly warn: Warn;
  private readonly evictions: Evictions;
  /** What this agent last set for each uid. A restarted agent sets everything again. */
  private readonly applied = new Map<number, readonly string[]>();
  private readonly exemptions = new Map<number, { readonly isExempt: boolean; readonly at: number }>();

  constructor(host: Host, isEnforcing: boolean, warn: Warn) {
    this.host = host;
    this.isEnforcing = isEnforcing;
    this.warn = warn;
    this.evictions = new Evictions(host, 'which use a GPU that is no longer leased');
  }

  get isEvicting(): boolean {
    return this.evictions.isUnderWay;
  }

  /** Sets every slice. Returns the ids of the grants that must not be reported yet. */
  async enforce(
    pass: Pass,
    accounts: readonly LeaseAccount[],
    tenancies: readonly Tenancy[],
    hardware: Hardware,
  ): Promise<Set<string>> {
    const defaults = await readDefaults();
    const holders = holdersOf(pass, accounts, tenancies);
    const unsettled: Grant[] = [];
    await this.setOthers(holders, pass, hardware, defaults);
    for (const holder of holders) {
      if (!(await this.set(holder.tenancy.uid, holderSetting(holder, pass, hardware, defaults), pass)))
        unsettled.push(...holder.held, ...holder.over);
    }
    if (this.isEnforcing) unsettled.push(...(await this.takeBackGpus(holders, pass, hardware)));
    if (this.isEnforcing && pass.isCurrent) await this.freeSharedMemory(holders, pass);
    return new Set(unsettled.map(({ id }) => id));
  }

  /** Sets the slices of accounts with no lease that are at work here, or that may still have a lease's limits. */
  private async setOthers(
    holders: readonly Holder[],
    pass: Pass,
    hardware: Hardware,
    defaults: Defaults,
  ): Promise<void> {
    const atWork = uidsIn(USER_SLICES);
    for (const uid of new Set([...atWork, ...uidsIn(RUNTIME_UNITS)])) {
      if (holders.some(({ tenancy }) => tenancy.uid === uid)) continue;
      const isExempt = await this.isExempt(uid, atWork.includes(uid), pass.now);
      // The drop-ins already say the right thing about most accounts that the agent has not touched.
      if (wasSetByAgent(uid) || (await isMisfiled(uid, isExempt)))
        await this.set(uid, otherSetting(uid, isExempt, hardware, defaults), pass);
    }
  }

  private async isExempt(uid: number, isAtWork: boolean, now: number): Promise<boolean> {
    const known = this.exemptions.get(uid);
    if (known && (!isAtWork || now < known.at + EXEMPTION_FRESH_SECONDS)) return known.isExempt;
    const isExempt = await this.host.isExempt(uid);
    this.exemptions.set(uid, { isExempt, at: now });
    return isExempt;
  }

  /** Returns whether the slice has the setting. A failure holds up no other account. */
  private async set(uid: number, { description, properties }: Setting, { act }: Pass): Promise<boolean> {
    if (isSame(this.applied.get(uid), properties)) return true;
    try {
      this.applied.delete(uid);
      await act(description, () => setProperties(`user-${uid}.slice`, properties));
      this.applied.set(uid, properties);
      return true;
    } catch (error) {
      this.warn(`Cannot ${description}: ${messageOf(error)}`);
      return false;
    }
  }

  /**
   * Deletes the files in /dev/shm of accounts that have no lease and no process here, since those files hold
   * memory. Logind would do so at the last logout, but knows nothing of jobs. The account itself deletes them, so
   * that a link leads nowhere else.
   */
  private async freeSharedMemory(holders: readonly Holder[], { grants, now, act }: Pass): Promise<void> {
    // A job that is starting may have no process yet.
    if (grants.some(({ want, state }) => want === 'present' && state === null)) return;
    const names = await readdir(SHARED_MEMORY).catch(() => []);
    const files = await Promise.all(names.map((name) => lstat(`${SHARED_MEMORY}/${name}`).catch(() => null)));
    for (const uid of new Set(files.flatMap((file) => file?.uid ?? []))) {
      if (holders.some(({ tenancy }) => tenancy.uid === uid) || (await this.isExempt(uid, true, now)))
        continue;
      if (listProcesses().some((each) => each.uid === uid)) continue;
      const asOwner = [`--reuid=${uid}`, `--regid=${NO_GROUP}`, '--clear-groups'];
      const own = ['-mindepth', '1', '-maxdepth', '1', '-uid', String(uid)];
      const find = ['find', SHARED_MEMORY, ...own, '-exec', 'rm', '-rf', '--one-file-system', '{}', '+'];
      const description = `delete the files of uid ${uid} in ${SHARED_MEMORY}`;
      await act(description, () => output('setpriv', ...asOwner, ...find)).catch((error: unknown) =>
        this.warn(`Cannot ${description}: ${messageOf(error)}`),
      );
    }
  }

  /**
   * Ends the processes that still use a GPU which their account has given up, since the kernel checks a device
   * only when it is opened. An account that has given up everything is left to the end of its lease. Returns the
   * grants that wait for those processes: the account's own, and new ones on the same GPUs.
   */
  private async takeBackGpus(holders: readonly Holder[], pass: Pass, hardware: Hardware): Promise<Grant[]> {
    const changed = holders.filter(
      ({ held, over }) => held.length > 0 && (over.length > 0 || held.some(({ state }) => state === null)),
    );
    const processes = changed.length > 0 && hardware.gpus.length > 0 ? await this.host.processes() : [];
    const leaving = new Map<Tenancy, UserProcess[]>();
    const waiting: Grant[] = [];
    for (const { tenancy, held, over } of changed) {
      const names = held.flatMap((grant) => gpuNamesOf(grant, hardware.provider));
      const foreign = hardware.gpus.filter(({ name }) => !names.includes(name));
      for (const each of processes.filter(({ uid }) => uid === tenancy.uid)) {
        const minors = await openMinors(each);
        const used = foreign.filter(({ minor }) => minor !== null && minors.includes(minor));
        if (used.length === 0) continue;
        leaving.set(tenancy, [...(leaving.get(tenancy) ?? []), each]);
        const needsThem = (grant: Grant): boolean =>
          grant.state === null && gpusOf([grant], hardware).some((gpu) => used.includes(gpu));
        waiting.push(...held, ...over, ...pass.grants.filter(needsThem));
      }
    }
    // While the server is unreachable, the account may have leased the GPU again.
    await this.evictions.advance(pass, pass.isCurrent ? leaving : new Map());
    return waiting;
  }
}
