import type { Ledger } from '../ledger/ledger.ts';
import { beforeEndOf } from '../model/blazar.ts';
import { BOUNDS } from '../model/bounds.ts';
import type { Grant } from '../model/grant.ts';
import type { User } from '../model/people.ts';
import { isSame } from '../model/values/patch.ts';
import { jobFields } from '../model/wire/grants.ts';
import type { Step, View } from '../scheduler/state/draft.ts';
import { recordOf } from '../scheduler/state/state.ts';

// Remembers when each driver's providers last changed, and wakes the requests that wait for a change.

/** A driver has this long left to answer when it hears late of a grant that it never had to enforce. */
const ANSWER_MARGIN_SECONDS = 60;
const MOST_MARKS = 8;
/** A position is forgotten once there have been changes in this many later seconds. */
const MOST_BUSY_SECONDS = 3600;

/** Says that a provider changed at `seq`. Only a driver that looks as far ahead as `start` is concerned. */
interface Mark {
  readonly seq: number;
  readonly start: number;
}

/** The providers and grants that a driver's request is about. */
export interface Scope {
  readonly driver: string;
  readonly provider: string | undefined;
  /** Upcoming grants that start more than this far ahead are left out. It may be Infinity. */
  readonly withinSeconds: number;
}

/** The last change that a driver has seen, and the site's time when it looked. */
export interface Position {
  readonly seq: number;
  readonly time: number;
}

interface Waiter {
  /** The latest start of an upcoming grant that is in its scope. */
  readonly until: number;
  /** The site's time at which it looks again even if nobody wakes it. */
  readonly looksAt: number;
  readonly wake: () => void;
}

/** Returns how far ahead a driver must look for a grant to be in its scope. */
export function startInScope({ want, start }: Grant): number {
  return want === 'upcoming' ? start : -Infinity;
}

/**
 * Whether the change of a grant can be left until a waiter next looks. That is so when a grant far ahead is
 * given up, since nothing waits for the driver's answer except its timer.
 */
function canWait(grant: Grant, { until, looksAt }: Waiter): boolean {
  const isGivenUp = grant.want === 'absent' && !grant.isEntered && grant.start > until;
  return isGivenUp && (grant.answerBy ?? -Infinity) > looksAt + ANSWER_MARGIN_SECONDS;
}

function accountOf(user: User | undefined): unknown {
  return user && [user.login, user.sshKeys, user.disabled];
}

function waitKey(driver: string, provider: string | undefined): string {
  return `${driver}/${provider ?? ''}`;
}

/**
 * Tells which providers have changed since a position, from the ledger's commits and with no query. A provider
 * changes when its record does, or anything that the reply for one of its grants shows.
 *
 * It knows only what came after it began to listen. A driver with an older position is sent everything.
 */
export class ProviderChanges {
  private readonly ledger: Ledger;
  private readonly shutdown: AbortSignal | undefined;
  /** The marks by driver and provider. In each list, both `seq` and `start` rise. */
  private readonly marks = new Map<string, Map<string, Mark[]>>();
  private markedProviders = 0;
  private readonly waiters = new Map<string, Set<Waiter>>();
  private knownFrom: Position | undefined;
  /** The first change of each second that had one, since `knownFrom`. */
  private busySeconds: Position[] = [];

  constructor(ledger: Ledger, shutdown: AbortSignal | undefined) {
    this.ledger = ledger;
    this.shutdown = shutdown;
    shutdown?.addEventListener('abort', () => this.wakeAll());
  }

  /** Starts to listen, at a committed view. A site whose drivers never ask pays nothing. */
  listenFrom({ state, now }: View): void {
    if (this.knownFrom) return;
    this.knownFrom = { seq: state.seq, time: now };
    this.ledger.subscribe((_seq, steps) => this.take(this.ledger.peek(), steps));
  }

  /**
   * Whether all changes after a position are known. A restore or a failover can give the same `seq` to another
   * change. So a position is known only if this site was at its `seq` by its time.
   */
  knows({ state, now }: View, { seq, time }: Position): boolean {
    const reached = this.busySeconds.findLast((first) => first.seq <= seq) ?? this.knownFrom;
    return (
      reached !== undefined && reached.seq <= seq && seq <= state.seq && reached.time <= time && time <= now
    );
  }

  /** Returns the providers in a scope that have changed after `seq`, those that are gone included. */
  changedAfter({ now }: View, { driver, provider, withinSeconds }: Scope, seq: number): string[] {
    const marks = this.marks.get(driver);
    const names = provider === undefined ? [...(marks?.keys() ?? [])] : [provider];
    return names.filter((name) =>
      marks?.get(name)?.some((mark) => mark.seq > seq && mark.start <= now + withinSeconds),
    );
  }

  /**
   * Resolves when something in a scope changes after the view, the time is up, or the signal aborts. Call it
   * during the read that gave the view, so that no commit comes between.
   */
  wait({ now }: View, scope: Scope, seconds: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.shutdown?.aborted) return Promise.resolve();
    const key = waitKey(scope.driver, scope.provider);
    const waiters = this.waiters.get(key) ?? new Set();
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        if (waiters.delete(waiter) && waiters.size === 0) this.waiters.delete(key);
        resolve();
      };
      const waiter = { until: now + scope.withinSeconds, looksAt: now + seconds, wake };
      const timer = setTimeout(wake, 1000 * seconds);
      signal.addEventListener('abort', wake);
      this.waiters.set(key, waiters.add(waiter));
    });
  }

  private take(view: View, steps: readonly Step[] | null): void {
    // Marks outlive their providers, so they are dropped once there are more than a site can have.
    if (!steps || this.markedProviders > 2 * BOUNDS.providers) {
      this.marks.clear();
      this.markedProviders = 0;
      this.busySeconds = [];
      this.knownFrom = { seq: view.state.seq, time: view.now };
      this.wakeAll();
      return;
    }
    const { grants, records, seq } = view.state;
    const users = new Set<string | null>();
    const projects = new Set<string>();
    for (const { change, undo } of steps) {
      this.noteTime(change);
      if (change.kind === 'grants') {
        const before = undo.removed ? undefined : recordOf(undo, 'grants');
        if (before?.state !== 'absent') this.markGrant(seq, change.record, before);
      } else if (change.kind === 'providers') {
        for (const driver of new Set([change.record.driver, recordOf(undo, 'providers')?.driver]))
          if (driver) this.mark(driver, change.record.name, { seq, start: -Infinity });
      } else if (change.kind === 'jobs') {
        const [before, held] = [recordOf(undo, 'jobs'), grants.ofHolder(change.record.id)];
        if (held.length > 0 && before && !isSame(jobFields(before), jobFields(change.record)))
          for (const grant of held) this.markGrant(seq, grant);
      } else if (change.kind === 'leases' && change.record.blazar) {
        const [before, after] = [recordOf(undo, 'leases')?.blazar, change.record.blazar];
        for (const grant of grants.ofHolder(change.record.id))
          if (beforeEndOf(before, grant.source) !== beforeEndOf(after, grant.source))
            this.markGrant(seq, grant);
      } else if (change.kind === 'users') {
        if (!isSame(accountOf(recordOf(undo, 'users')), accountOf(records.users.get(change.record.name))))
          users.add(change.record.name);
      } else if (change.kind === 'projects') {
        if (change.record.login !== recordOf(undo, 'projects')?.login) projects.add(change.record.name);
      } else if (change.kind === 'tokens' && change.removed && change.record.driver !== null) this.wakeAll();
    }
    if (users.size + projects.size === 0) return;
    for (const grant of records.grants.values())
      if (grant.user === null ? projects.has(grant.project) : users.has(grant.user))
        this.markGrant(seq, grant);
  }

  private noteTime({ seq, time }: Position): void {
    if (time === this.busySeconds.at(-1)?.time) return;
    if (this.busySeconds.push({ seq, time }) > MOST_BUSY_SECONDS) this.knownFrom = this.busySeconds.shift();
  }

  private markGrant(seq: number, grant: Grant, before = grant): void {
    const start = Math.min(startInScope(grant), startInScope(before));
    const isUrgent = (waiter: Waiter): boolean =>
      startInScope(before) <= waiter.until || !canWait(grant, waiter);
    this.mark(grant.driver, grant.allocation.provider, { seq, start }, isUrgent);
  }

  private mark(driver: string, provider: string, mark: Mark, isUrgent?: (waiter: Waiter) => boolean): void {
    const byProvider = this.marks.get(driver) ?? new Map<string, Mark[]>();
    if (!byProvider.has(provider)) this.markedProviders++;
    // An older mark says nothing more than the new one, unless its start is earlier.
    const kept = byProvider.get(provider)?.filter(({ start }) => start < mark.start) ?? [];
    kept.push(kept.length < MOST_MARKS ? mark : { seq: mark.seq, start: (kept.pop() as Mark).start });
    this.marks.set(driver, byProvider.set(provider, kept));
    for (const name of [provider, undefined])
      for (const waiter of this.waiters.get(waitKey(driver, name)) ?? [])
        if (mark.start <= waiter.until && (isUrgent?.(waiter) ?? true)) waiter.wake();
  }

  private wakeAll(): void {
    for (const waiters of this.waiters.values()) for (const { wake } of waiters) wake();
  }
}
