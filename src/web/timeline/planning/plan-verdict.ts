import { client } from '../../state/client.ts';
import { now } from '../../state/now.ts';
import { useSession } from '../../state/session.ts';
import { isUnchanged, type Plan } from '../geometry/plan.ts';
import type { Scene } from '../scene.ts';
import { useVerdict, type Verdict } from './forecast.ts';
import { leasePatch, leaseRequest, rowsOf, wishFor } from './requests.ts';

/** The forecast for the plan that is being drawn. */
export function usePlanVerdict(scene: Scene, plan: Plan | undefined): Verdict {
  const { project } = useSession();
  const edit = plan?.kind === 'edit' && !isUnchanged(plan) ? plan : undefined;
  const rows = plan?.kind === 'booking' ? rowsOf(plan, scene) : [];
  const wish = plan && rows.length > 0 ? wishFor(rows, plan) : undefined;
  return useVerdict(edit ?? wish, (signal) => {
    if (edit) return client.leases.forecast(edit.id, leasePatch(edit, now()), { signal });
    return wish && client.forecast({ ...leaseRequest(wish, project, now()), suggestionLimit: 0 }, { signal });
  });
}
