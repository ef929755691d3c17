import { setTimeout as sleep } from 'node:timers/promises';
import { LeaseholdError } from '../../client/index.ts';
import { Failure } from '../../terminal/failure.ts';
import { messageOf } from './backend.ts';
import { type DriverSettings, Reconciler } from './reconciler.ts';

/** This pause after a wake keeps a burst of changes from causing a burst of passes. */
const SETTLE_MS = 50;
const RETRY_MS = 1000;

/** Repeats some work whenever it is woken or its time has come. A wake during the work is not lost. */
class Repeater {
  private alarm = new AbortController();

  readonly wake = (): void => this.alarm.abort();

  async run(work: () => Promise<void>, waitMs: () => number, signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', this.wake);
    while (!signal.aborted) {
      this.alarm = new AbortController();
      await work();
      await sleep(Math.max(0, waitMs()), undefined, { signal: this.alarm.signal }).catch(() =>
        sleep(SETTLE_MS),
      );
    }
  }
}

async function wakeOnChanges(reconciler: Reconciler, wake: () => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    // The sync that a failure wakes meets the same error, and reports it.
    await reconciler.follow(wake, signal).catch(wake);
    await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
  }
}

/**
 * Runs the first sync, at which a wrong token stops the driver. Later the driver outlasts such errors,
 * because it has deadlines to keep.
 */
async function firstSync(reconciler: Reconciler): Promise<void> {
  await reconciler.sync().catch((error: unknown) => {
    if (error instanceof Failure || (error instanceof LeaseholdError && error.status === 401)) throw error;
    reconciler.logProblem('server', messageOf(error));
  });
}

/**
 * Runs a driver until the signal aborts, and leaves what it has set up as it is. The server and the back end
 * wake it; it also looks every `resyncSeconds`, which repairs drift. A dry run makes one pass and returns.
 */
export async function runDriver(
  settings: DriverSettings,
  resyncSeconds: number,
  stop: AbortSignal,
): Promise<void> {
  const reconciler = new Reconciler(settings);
  const [syncing, enforcing] = [new Repeater(), new Repeater()];
  const done = new AbortController();
  const signal = AbortSignal.any([stop, done.signal]);
  let isServerUnreachable = false;
  const sync = async (): Promise<void> => {
    try {
      if (await reconciler.sync()) enforcing.wake();
      reconciler.logProblem('server', null);
      isServerUnreachable = false;
    } catch (error) {
      reconciler.logProblem('server', messageOf(error));
      isServerUnreachable = true;
    }
  };
  const enforce = async (): Promise<void> => {
    const failure = await reconciler.enforce().then(() => null, messageOf);
    reconciler.logProblem('enforcement', failure);
    if (reconciler.hasPendingReports && !isServerUnreachable) syncing.wake();
  };
  try {
    await settings.backend.watch?.(() => [syncing, enforcing].forEach(({ wake }) => void wake()), signal);
    if (settings.isDryRun) return await reconciler.sync().then(() => reconciler.enforce());
    await reconciler.restore();
    await firstSync(reconciler);
    await Promise.all([
      wakeOnChanges(reconciler, syncing.wake, signal),
      syncing.run(sync, () => (isServerUnreachable ? RETRY_MS : 1000 * resyncSeconds), signal),
      enforcing.run(
        enforce,
        () => 1000 * Math.min(resyncSeconds, reconciler.nextDeadline - settings.now()),
        signal,
      ),
    ]);
  } finally {
    done.abort();
  }
}
