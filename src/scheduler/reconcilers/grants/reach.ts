import type { Grant } from '../../../model/grant.ts';
import { type Provider, withStatusFlags } from '../../../model/provider.ts';
import type { Draft } from '../../state/draft.ts';
import { reclaimNow } from '../../transitions/job.ts';
import { storeGrant } from './store.ts';

/** Stops the timers of a provider's grants while it is unreachable, and starts them afresh once it is not. */
export function resetTimers(draft: Draft, provider: string): void {
  for (const grant of [...draft.state.inventory.get(provider).grants].sort((a, b) => a.serial - b.serial)) {
    storeGrant(draft, { ...grant, answerBy: null });
  }
}

export function setUnreachable(draft: Draft, provider: Provider, isUnreachable: boolean): void {
  if (provider.isUnreachable === isUnreachable) return;
  draft.revise('providers', withStatusFlags(provider, { isUnreachable }), 'provider.updated');
  resetTimers(draft, provider.name);
}

/** Does what the clock says is due for a grant. Jobs that were never seen to start are taken elsewhere. */
export function advanceGrant(draft: Draft, grant: Grant): void {
  if ((grant.forgetAt ?? Infinity) <= draft.now) draft.remove('grants', grant);
  if ((grant.answerBy ?? Infinity) > draft.now) return;
  const { provider, dueGrants } = draft.state.inventory.get(grant.allocation.provider);
  setUnreachable(draft, provider, true);
  const unstarted = [...dueGrants].filter(({ want, state }) => want !== 'absent' && state === null);
  for (const { job: id } of unstarted.sort((a, b) => a.serial - b.serial)) {
    const job = id === null ? undefined : draft.state.records.jobs.get(id);
    if (job?.run) reclaimNow(draft, job, `the driver of ${provider.name} does not answer`);
  }
}

/** Forgets a provider's grants, when the driver that knows of them is no longer the one to ask. */
export function dropGrants(draft: Draft, provider: string): void {
  for (const grant of [...draft.state.inventory.get(provider).grants].sort((a, b) => a.serial - b.serial)) {
    draft.remove('grants', grant);
  }
}
