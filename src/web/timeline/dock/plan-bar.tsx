import type { VNode } from 'preact';
import { amountsText } from '../../format/amounts.ts';
import { errorText } from '../../format/errors.ts';
import { listed } from '../../format/words.ts';
import { Button } from '../../parts/button.tsx';
import type { IconName } from '../../parts/icon.tsx';
import { lengthOf } from '../geometry/period.ts';
import { canChange, isUnchanged, type Part, type Plan } from '../geometry/plan.ts';
import { nudge } from '../input/actions.ts';
import { toneOf, type Verdict } from '../planning/forecast.ts';
import { rowsOf, wishFor } from '../planning/requests.ts';
import { rowAt, type Scene } from '../scene.ts';
import { periodText, verdictText } from '../words.ts';

const NUDGES: readonly (readonly [label: string, icon: IconName, part: Part, direction: 1 | -1])[] = [
  ['Earlier', 'left', 'body', -1],
  ['Later', 'right', 'body', 1],
  ['Shorter', 'minus', 'end', -1],
  ['Longer', 'plus', 'end', 1],
];

interface PlanBarProps {
  readonly scene: Scene;
  readonly plan: Plan;
  readonly verdict: Verdict;
}

function titleOf(scene: Scene, plan: Plan): string {
  if (plan.kind === 'booking') {
    const { providers, resources } = wishFor(rowsOf(plan, scene), plan);
    return `Book ${resources ? `${amountsText(resources)} of ` : ''}${listed(providers, 2)}`;
  }
  const longer = lengthOf(plan) - lengthOf(plan.was);
  return `${isUnchanged(plan) ? 'Change' : longer > 0 ? 'Extend' : longer < 0 ? 'Shorten' : 'Move'} ${plan.name}`;
}

function outlookOf({ scene, plan, verdict: { forecast, error } }: PlanBarProps): string {
  if (isUnchanged(plan))
    return scene.isHeld ? 'As it is now.' : 'Drag its outline, or use the arrow keys or the buttons.';
  if (error !== undefined) return errorText(error, scene.zone);
  const row = plan.kind === 'edit' ? rowAt(scene, plan.line) : undefined;
  return forecast ? verdictText(forecast, row ? [row.name] : [], scene.zone) : 'Checking…';
}

/** The plan and its forecast in words. A plan that no pointer holds also gets buttons. */
export function PlanBar(props: PlanBarProps): VNode {
  const { scene, plan, verdict } = props;
  return (
    <section class="timeline-panel timeline-plan" aria-label="Plan">
      <div role="status">
        <p>
          <strong>{titleOf(scene, plan)}</strong> <span class="small">{periodText(plan, scene.zone)}</span>
        </p>
        <p class={`timeline-verdict small tone-${toneOf(verdict)}`}>{outlookOf(props)}</p>
      </div>
      {!scene.isHeld && (
        <div class="row">
          {NUDGES.filter(([, , part]) => canChange(plan, part)).map(([label, icon, part, direction]) => (
            <Button
              key={label}
              isSmall
              icon={icon}
              aria-label={label}
              title={label}
              onClick={() => nudge(scene, part, direction)}
            />
          ))}
          <Button isSmall kind="quiet" onClick={() => scene.draw()}>
            Cancel
          </Button>
          <Button isSmall kind="primary" onClick={() => scene.drop(plan)}>
            {plan.kind === 'booking' ? 'Book…' : 'Save'}
          </Button>
        </div>
      )}
    </section>
  );
}
