import { useEffect, useMemo, useState } from 'preact/hooks';
import type { CalendarGroups } from '../../../client/index.ts';
import { client } from '../../state/client.ts';
import { type Load, useLoad } from '../../state/load.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { useZone } from '../../state/zone.ts';
import { Lines } from '../geometry/lines.ts';
import { isUnchanged, type Plan } from '../geometry/plan.ts';
import { rowsOf } from '../planning/requests.ts';
import type { Scene, Selection } from '../scene.ts';
import { useFolding, useShownPeriod } from './address.ts';
import type { RowPages } from './row-pages.ts';
import { useRows } from './rows.ts';

interface Planning {
  readonly plan: Plan;
  readonly stage: 'held' | 'standing' | 'dropped';
}

export interface SceneState {
  readonly scene: Scene;
  readonly groups: Load<CalendarGroups>;
  readonly isDropped: boolean;
  showToday(): void;
}

/** The piece that the address names with `host` and `block`, once its row is loaded. */
function selectionIn(query: URLSearchParams, lines: Lines, rows: RowPages): Selection | undefined {
  const host = query.get('host');
  const offset = host === null ? undefined : rows.offsetOf(host);
  if (offset === undefined) return undefined;
  const [row, line] = [rows.at(offset), lines.lineOf(offset)];
  const piece = row?.pieces.find(({ key }) => key === query.get('block'));
  return row && piece && line !== undefined ? { row, piece, line } : undefined;
}

/** Puts the scene together from the address, the server and the plan in hand. */
export function useScene(where: string, groupBy: string | undefined, widthPixels: number): SceneState {
  const { query } = useRoute();
  const { view, show, showToday } = useShownPeriod();
  const { isOpen, toggle } = useFolding();
  const groups = useLoad(
    (signal) => client.calendar.groups({ where, groupBy }, { signal }),
    [where, groupBy],
    ['provider.*'],
  );
  const rows = useRows({ where, groupBy });
  const sizes = groups.isLoading ? undefined : groups.data?.groups;
  const lines = useMemo(
    () => new Lines(sizes ?? [], groupBy !== undefined, isOpen),
    [sizes, groupBy, isOpen],
  );
  const [planning, setPlanning] = useState<Planning>();
  const cancelUnlessDropped = (): void =>
    setPlanning((last) => (last?.stage === 'dropped' ? last : undefined));
  // A plan names lines, which now hold other rows.
  useEffect(cancelUnlessDropped, [rows, isOpen, JSON.stringify(sizes)]);
  const isVoid = (plan: Plan): boolean =>
    isUnchanged(plan) || (plan.kind === 'booking' && rowsOf(plan, { lines, rows }).length === 0);
  const scene: Scene = {
    zone: useZone(),
    canBook: useSession().canBook,
    view,
    widthPixels,
    groupBy,
    lines,
    rows,
    selection: selectionIn(query, lines, rows),
    plan: planning?.plan,
    isHeld: planning !== undefined && planning.stage !== 'standing',
    show,
    toggle,
    select(row, piece) {
      cancelUnlessDropped();
      setQuery({ host: row?.name, block: piece?.key });
    },
    draw: (plan, isHeld) => setPlanning(plan && { plan, stage: isHeld ? 'held' : 'standing' }),
    drop: (plan) => setPlanning(isVoid(plan) ? undefined : { plan, stage: 'dropped' }),
  };
  return { scene, groups, isDropped: planning?.stage === 'dropped', showToday };
}
