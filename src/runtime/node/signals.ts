/**
 * Resolves with the first SIGTERM or SIGINT. Later ones are ignored: Ctrl-C under npm arrives twice, once
 * from the terminal and once passed on, and stopping takes a bounded time anyway.
 */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.on('SIGTERM', resolve);
    process.on('SIGINT', resolve);
  });
}
