import { type Grant, isUnanswered } from '../../../model/grant.ts';
import { isSame } from '../../../model/values/patch.ts';
import type { Draft } from '../../state/draft.ts';

const KEPT_WHEN_OVER_SECONDS = 600;

function isNewsToDriver(before: Grant, after: Grant): boolean {
  return (['want', 'start', 'end', 'deadline', 'allocation'] as const).some(
    (field) => !isSame(before[field], after[field]),
  );
}

/** Stores a grant with its two timers put right: the one for an answer, and the one for forgetting it. */
export function storeGrant(draft: Draft, wanted: Grant): Grant {
  const { now, state } = draft;
  const stored = state.records.grants.get(wanted.id);
  const { confirmWithinSeconds, isUnreachable } = state.inventory.get(wanted.allocation.provider).provider;
  // A second more, since the present one is partly over.
  const answerBy =
    isUnanswered(wanted) && !isUnreachable ? (wanted.answerBy ?? now + confirmWithinSeconds + 1) : null;
  const isOver = wanted.want === 'absent' && wanted.state === 'absent';
  const grant = { ...wanted, answerBy, forgetAt: isOver ? now + KEPT_WHEN_OVER_SECONDS : null };
  if (!stored) return draft.put('grants', grant, 'grant.created');
  if (isSame(grant, stored)) return stored;
  return draft.revise('grants', grant, !isOver && isNewsToDriver(stored, grant) ? 'grant.updated' : null);
}
