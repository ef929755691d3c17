/**
 * Runs `work` with a signal that aborts after `seconds`, or when `stop` aborts. The call rejects at that
 * moment, even if `work` goes on.
 */
export async function withTimeout<T>(
  seconds: number,
  work: (signal: AbortSignal) => Promise<T>,
  stop?: AbortSignal,
): Promise<T> {
  const limit = new AbortController();
  const signal = stop ? AbortSignal.any([limit.signal, stop]) : limit.signal;
  signal.throwIfAborted();
  const timer = setTimeout(
    () => limit.abort(new Error(`No answer came within ${seconds} s`)),
    seconds * 1000,
  );
  try {
    return await new Promise<T>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason), { once: true });
      work(signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
}

/** Waits until `work` settles or the time is up, whichever comes first. It never rejects. */
export function waitAtMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    const finish = (): void => {
      clearTimeout(timer);
      resolve();
    };
    work.then(finish, finish);
  });
}
