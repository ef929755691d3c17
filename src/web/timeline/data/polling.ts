import { useEffect } from 'preact/hooks';
import type { EventPattern } from '../../state/live.ts';

export const CHANGES: readonly EventPattern[] = ['lease.*', 'job.*', 'provider.*'];

const POLL_MS = 10_000;

/** No event tells of another project's leases, or of maintenance, so the timeline also looks for itself. */
export function usePolling(refresh: () => unknown): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refresh(), POLL_MS);
    return () => clearInterval(timer);
  }, [refresh]);
}
