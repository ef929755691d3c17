import { setTimeout as sleep } from 'node:timers/promises';
import type { Grant, GrantReport, NamedProviderRequest, Provider } from '../../client/index.ts';
import { type Backend, failed, type Log, messageOf, type Pass, warningOnce } from '../loop/backend.ts';
import { type CloudPass, KIND_LABEL, type ResourceKind } from './resource-kind.ts';

const POLL_MS = 1000;
const CHECK_EVERY_SECONDS = 600;

export interface OpenStackOptions {
  /** If false, the driver changes nothing in the cloud, and logs what it would change. */
  readonly isEnforcing: boolean;
  readonly log: Log;
  /** Calls `wake` for each of the cloud's notifications, until the signal aborts. */
  readonly listen?: ((wake: () => void, signal: AbortSignal) => Promise<void>) | undefined;
}

/** Confirms a grant that nothing enforces, so that the calendar goes on while the driver observes. */
function observedReport({ want, image }: Grant): GrantReport {
  if (want === 'absent') return { state: 'absent' };
  if (image === undefined) return { state: 'present' };
  return failed('the OpenStack driver only observes; ask its administrator to add --enforce', 'work');
}

/** Enforces leases on an OpenStack cloud. The work is done by its kinds of resource, and none holds up another. */
export class OpenStackBackend implements Backend {
  readonly lookAheadSeconds = 3600;
  private readonly kinds: readonly ResourceKind[];
  private readonly options: OpenStackOptions;
  private readonly sayOnce: (message: string) => void;
  /** Each kind's providers, as they were last read. */
  private readonly providers = new Map<string, NamedProviderRequest[]>();
  private readonly unreadable = new Set<string>();
  private readonly findings = new Map<string, readonly string[]>();
  private isPolling = false;
  private mustLookAgain = false;
  private checkedAt = -Infinity;

  constructor(kinds: readonly ResourceKind[], options: OpenStackOptions) {
    this.kinds = kinds;
    this.options = options;
    this.sayOnce = warningOnce((_, message) => options.log('info', message));
  }

  /** Polls each kind by itself, so that a slow service delays no other's news. A notification ends the pause. */
  async watch(wake: () => void, signal: AbortSignal): Promise<void> {
    let alarm = new AbortController();
    const ring = (): void => {
      const ringing = alarm;
      alarm = new AbortController();
      ringing.abort();
    };
    const poll = async (kind: ResourceKind): Promise<void> => {
      for (let rung = alarm.signal, waitMs = POLL_MS; ; ) {
        await sleep(waitMs, undefined, { signal: rung }).catch(() => {});
        if (signal.aborted) return;
        rung = alarm.signal;
        const began = performance.now();
        if ((await this.read(kind)) || this.mustLookAgain) wake();
        // A large cloud gets at least as long to rest as it took to answer.
        const tookMs = performance.now() - began;
        waitMs = Math.max(POLL_MS - tookMs, Math.min(tookMs, POLL_MS));
      }
    };
    signal.addEventListener('abort', ring);
    await Promise.all(this.kinds.map((kind) => this.read(kind)));
    this.isPolling = true;
    for (const kind of this.kinds) void poll(kind);
    void this.options.listen?.(() => [ring, wake].forEach((each) => void each()), signal);
  }

  async inventory(): Promise<NamedProviderRequest[]> {
    if (!this.isPolling) await Promise.all(this.kinds.map((kind) => this.read(kind)));
    return [...this.providers.values()].flat();
  }

  isUnread({ labels }: Provider): boolean {
    return this.unreadable.has(String(labels[KIND_LABEL]));
  }

  async enforce(pass: Pass): Promise<void> {
    this.mustLookAgain = false;
    const failures: string[] = [];
    const enforce = (kind: ResourceKind): Promise<unknown> =>
      kind.enforce(this.passFor(kind, pass)).catch((error) => failures.push(messageOf(error)));
    await Promise.all(this.kinds.map(enforce));
    if (!this.options.isEnforcing)
      for (const grant of pass.grants)
        if (grant.want !== 'upcoming') pass.report(grant, observedReport(grant));
    if (pass.now >= this.checkedAt + CHECK_EVERY_SECONDS && failures.length === 0) await this.check(pass.now);
    if (failures.length > 0) throw new Error(`Cannot enforce: ${failures.sort().join('; ')}`);
  }

  private passFor({ name }: ResourceKind, pass: Pass): CloudPass {
    const providers = pass.providers.filter(({ labels }) => labels[KIND_LABEL] === name);
    const names = new Set(providers.map((provider) => provider.name));
    const own = { ...pass, providers, grants: pass.grants.filter(({ provider }) => names.has(provider)) };
    if (this.options.isEnforcing) {
      const lookAgain = (): void => {
        this.mustLookAgain = true;
      };
      return { ...own, lookAgain };
    }
    const act: Pass['act'] = async (description) =>
      void this.sayOnce(`With --enforce, it would ${description}`);
    return { ...own, isDryRun: true, act, report: () => {}, lookAgain: () => {} };
  }

  /** Reads a kind's providers, and returns whether they have changed. If it cannot, they stay as they were. */
  private async read(kind: ResourceKind): Promise<boolean> {
    const { name } = kind;
    const before = JSON.stringify(this.providers.get(name));
    try {
      const found = await kind.inventory();
      this.providers.set(
        name,
        found.map((each) => ({ ...each, labels: { ...each.labels, [KIND_LABEL]: name } })),
      );
      if (this.unreadable.delete(name)) this.options.log('info', `The ${name} inventory can be read again`);
    } catch (error) {
      if (!this.unreadable.has(name))
        this.options.log('warn', `Cannot read the ${name} inventory: ${messageOf(error)}`);
      this.unreadable.add(name);
    }
    return JSON.stringify(this.providers.get(name)) !== before;
  }

  /** Logs each finding of the checks when it first appears. */
  private async check(now: number): Promise<void> {
    this.checkedAt = now;
    for (const kind of this.kinds) {
      const found = await findingsOf(kind);
      const known = this.findings.get(kind.name) ?? [];
      for (const finding of found) if (!known.includes(finding)) this.options.log('warn', finding);
      this.findings.set(kind.name, found);
    }
  }
}

export function findingsOf(kind: ResourceKind): Promise<string[]> {
  return kind.check().catch((error) => [`Cannot check the ${kind.name} settings: ${messageOf(error)}`]);
}
