import { graceUntil, isTerminating } from './pods.ts';
import type { Departure } from './tenancy.ts';

/** What a kubelet needs, once a grace period is over, to kill the containers and say so. */
const MARGIN_SECONDS = 5;
const KUBERNETES_GRACE_SECONDS = 30;

interface Removal {
  /** An eviction respects disruption budgets, and a deletion does not. */
  readonly verb: 'evict' | 'delete';
  readonly seconds: number;
}

/**
 * The next step for a pod that must leave, if any. It gets the grace period that it asks for, as far as that fits.
 *
 *     evict, and try again       delete          margin   overdue: delete, with `graceSeconds` at most
 *   ├──────────────────────┼─ graceSeconds ─┼───────────┤ due
 */
export function removalOf({ pod, due }: Departure, now: number, graceSeconds: number): Removal | undefined {
  const left = due - MARGIN_SECONDS - now;
  const deadline = now + (left >= 1 ? left : graceSeconds);
  const most = graceUntil(pod, deadline, now);
  if (most === undefined) return undefined;
  if (isTerminating(pod)) return { verb: 'delete', seconds: most };
  const asked = Math.max(1, pod.spec?.terminationGracePeriodSeconds ?? KUBERNETES_GRACE_SECONDS);
  return { verb: left > graceSeconds ? 'evict' : 'delete', seconds: Math.min(asked, most) };
}
