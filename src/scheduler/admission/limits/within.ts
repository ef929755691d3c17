import { arrange, type Miss } from '../../placement/arrange.ts';
import type { Ask } from '../../placement/ask.ts';
import { askFor } from '../../placement/asks.ts';
import type { Breach } from '../../placement/breach.ts';
import { canEscape, steered } from '../../placement/steering.ts';
import type { Trial } from '../../placement/trial.ts';
import type { Allowance } from '../../state/allowance.ts';
import { allowancesOn, breachOf } from './check.ts';

function breachIn(trial: Trial): Breach | null {
  const { view, subject } = trial;
  return breachOf(
    view,
    subject,
    trial.bookingsOf(subject.id).map(({ allocation }) => allocation),
  );
}

/**
 * Places the asks as `arrange` does, within the limits of the subject's project. Which limits bind depends on
 * where the copies go, so after a breach it tries again with that limit's providers last, and then without them.
 */
export function arrangeWithinLimits(trial: Trial, asks: readonly Ask[]): Miss | null {
  const mark = trial.mark();
  const miss = arrange(trial, asks);
  const first = !miss && allowancesOn(trial.view, trial.subject).length > 0 && breachIn(trial);
  if (!first) return miss;
  const shunned = new Map<Allowance, 'last' | 'never'>();
  for (let breach: Breach | null = first; breach; breach = breachIn(trial)) {
    const { allowance } = breach;
    trial.undoTo(mark);
    const isOpen = shunned.get(allowance) !== 'never' && asks.some((ask) => canEscape(ask, allowance));
    shunned.set(allowance, shunned.has(allowance) ? 'never' : 'last');
    const away = (ask: Ask): Ask =>
      [...shunned].reduce((each, [limit, how]) => steered(each, limit, how), ask);
    if (!isOpen || arrange(trial, asks.map(away))) {
      const ask = asks[0] ?? askFor(trial, trial.subject, 0, []);
      const hasWayRound = asks.some((each) => canEscape(each, first.allowance));
      return { exhaustive: true, ask, shortage: null, neighbours: new Set(), breach: first, hasWayRound };
    }
  }
  return null;
}
