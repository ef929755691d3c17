import type { Grant, GrantReport, NamedProviderRequest, Provider } from '../../client/index.ts';

export type Log = (level: 'info' | 'warn' | 'error', message: string) => void;

/** One round of enforcement. */
export interface Pass {
  /** A job whose deadline or duration has passed is wanted `absent` here, whether or not the server has said so. */
  readonly grants: readonly Grant[];
  /** The driver's providers, as the server has them. */
  readonly providers: readonly Provider[];
  /**
   * False while the server is away, when the grants are the last that were seen. Then start no job, and end
   * no lease because of its `end`, which may have moved.
   */
  readonly isCurrent: boolean;
  /** Seconds since 1970, by this machine's clock. */
  readonly now: number;
  readonly isDryRun: boolean;
  /** Every change to the real world goes through here, to be logged. In a dry run it is not made, and gives undefined. */
  act<T>(description: string, change: () => Promise<T>): Promise<T | undefined>;
  /** Says what is so of a grant. Say it in every pass: only news is sent, and it may not have got through. */
  report(grant: Grant, report: GrantReport): void;
}

/** What really runs the workload. A driver is one of these on the shared loop. */
export interface Backend {
  /** Set when it speaks for this provider alone, of all its driver's. */
  readonly onlyProvider?: string;
  /** The providers as they are now, given what the server has. One that is no longer listed is marked down. */
  inventory(known: Pick<Pass, 'grants' | 'providers'>): Promise<NamedProviderRequest[]>;
  /** Looks at what is really there, and makes the grants true. It must not count on any earlier pass. */
  enforce(pass: Pass): Promise<void>;
  /** Calls `wake` when something changes on its side, until the signal aborts. It resolves once it can be asked. */
  watch?(wake: () => void, signal: AbortSignal): Promise<void>;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function secondsOf(instant: string | null | undefined): number {
  return instant ? Date.parse(instant) / 1000 : Infinity;
}

export function failed(message: string): GrantReport {
  return { state: 'failed', message };
}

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
