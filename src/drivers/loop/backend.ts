import type { Grant, GrantReport, NamedProviderRequest, Provider } from '../../client/index.ts';

export type Log = (level: 'info' | 'warn' | 'error', message: string) => void;

/** One round of enforcement. */
export interface Pass {
  /**
   * The driver's grants. A job whose deadline or duration has passed is wanted `absent` here, even if the
   * server has not said so.
   */
  readonly grants: readonly Grant[];
  /** The driver's providers, as the server has them. */
  readonly providers: readonly Provider[];
  /**
   * False while the server is unreachable, when `grants` are the last that were seen. A back end must then
   * start no job, and end no lease because of its `end`, which may have moved.
   */
  readonly isCurrent: boolean;
  /** Seconds since 1970, by this machine's clock. */
  readonly now: number;
  readonly isDryRun: boolean;
  /**
   * Makes and logs a change to the real system. Every change must go through here. A dry run skips it and
   * returns undefined.
   */
  act<T>(description: string, change: () => Promise<T>): Promise<T | undefined>;
  /**
   * Reports a grant's state. Call it in every pass: only changes are sent, and an earlier report may have
   * been lost.
   */
  report(grant: Grant, report: GrantReport): void;
}

/**
 * The system that runs the workload, such as a host or a cluster. A driver is a back end that runs on the
 * shared loop.
 */
export interface Backend {
  /** Set if the back end handles only this one of its driver's providers. */
  readonly onlyProvider?: string;
  /** Set if the back end has no use for the upcoming grants that start later than this. It is then spared them. */
  readonly lookAheadSeconds?: number;
  /**
   * Returns the providers as they are now, given what the server knows. One that is no longer listed is
   * marked down.
   */
  inventory(known: Pick<Pass, 'grants' | 'providers'>): Promise<NamedProviderRequest[]>;
  /** Whether the last `inventory` could not read this provider's part of the system. It is then left as it is. */
  isUnread?(provider: Provider): boolean;
  /**
   * Compares the real system with the grants, and changes it to match. It must not rely on any earlier pass.
   */
  enforce(pass: Pass): Promise<void>;
  /**
   * Calls `wake` whenever the real system changes, until the signal aborts. It resolves once the back end is
   * ready.
   */
  watch?(wake: () => void, signal: AbortSignal): Promise<void>;
}

export type Warn = (message: string) => void;

const MOST_WARNINGS_REMEMBERED = 10_000;

/** Returns a function that logs each warning once, although every pass may find its cause again. */
export function warningOnce(log: Log): Warn {
  const given = new Set<string>();
  return (message) => {
    if (given.has(message)) return;
    if (given.size >= MOST_WARNINGS_REMEMBERED) given.clear();
    given.add(message);
    log('warn', message);
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function secondsOf(instant: string | null | undefined): number {
  return instant ? Date.parse(instant) / 1000 : Infinity;
}

/** Leave `fault` out if the back end cannot tell whether the provider or the work is to blame. */
export function failed(message: string, fault?: GrantReport['fault']): GrantReport {
  return { state: 'failed', message, ...(fault && { fault }) };
}

/** Returns a job's secret variables, or null if the server withholds them, as it does from an administrator's token. */
export function secretsOf({ secretEnv = {} }: Grant): Readonly<Record<string, string>> | null {
  return Object.values(secretEnv).includes(null) ? null : (secretEnv as Record<string, string>);
}

export const SECRETS_WITHHELD =
  'its secretEnv was withheld, because the driver uses an administrator’s token; ask for the driver to get a token of its own';

/** Waits for every task, so that one failure stops no other task, and then throws the first failure. */
export async function settleAll(tasks: readonly Promise<void>[]): Promise<void> {
  for (const outcome of await Promise.allSettled(tasks))
    if (outcome.status === 'rejected') throw outcome.reason;
}

/** Runs `work` for each item, with at most `limit` calls under way at a time. */
export async function forEachConcurrently<T>(
  items: Iterable<T>,
  limit: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const waiting = [...items];
  const workOnRest = async (): Promise<void> => {
    for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) await work(next);
  };
  await Promise.all(Array.from({ length: limit }, workOnRest));
}

/** Works as `forEachConcurrently`, but a failure stops no other item. The first failure is thrown at the end. */
export async function forEachSettled<T>(
  items: Iterable<T>,
  limit: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const failures: unknown[] = [];
  await forEachConcurrently(items, limit, (item) => work(item).catch((error) => failures.push(error)));
  if (failures.length > 0) throw failures[0];
}
