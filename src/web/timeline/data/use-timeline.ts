// Loads the timeline's rows, and builds its state.
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { CalendarGroups, CalendarGroupsQuery } from '../../../client/index.ts';
import { DAY, instantOf, type Period } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { CALENDAR_CHANGES, connection, useEvents } from '../../state/event-stream.ts';
import { type Load, useLoad, usePoll } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { rowsOf } from '../drafts/requests.ts';
import { type OwnershipOf, type Row, rowOf } from '../geometry/bars.ts';
import { type Draft, isUnchanged } from '../geometry/draft.ts';
import { Lines } from '../geometry/lines.ts';
import type { Selection, TimelineState } from '../state.ts';
import { type LoadPage, PAGE_ROWS, RowPages } from './row-pages.ts';
import { useFolding, useShownPeriod } from './url-state.ts';

/** Events within this time cause only one refresh. */
const REFRESH_DELAY_MS = 200;

function loaderFor(arrangement: CalendarGroupsQuery, ownershipOf: OwnershipOf): LoadPage {
  return async (offset, { start, end }) => {
    const range = { from: instantOf(start), to: instantOf(end) };
    const rows: Row[] = [];
    // The server ends a page early if its rows have many blocks, so one page here may take several requests.
    for await (const row of client.calendar.providers.all({
      ...arrangement,
      ...range,
      order: 'natural',
      past: 'true',
      offset,
      limit: PAGE_ROWS,
    }))
      if (rows.push(rowOf(row, ownershipOf)) === PAGE_ROWS) break;
    return rows;
  };
}

/** Keeps the rows for a filter and a grouping up to date, and renders the component when some arrive. */
function useRows(arrangement: CalendarGroupsQuery): RowPages {
  const { me, project } = useSession();
  const [, redraw] = useState({});
  const ownProjects = JSON.stringify([project, ...Object.keys(me.projects)]);
  const { rows, refreshSoon } = useMemo(() => {
    const ownershipOf: OwnershipOf = ({ project: holder, user, assigned }) => {
      if (assigned) return 'mine';
      if (holder === undefined || (holder !== project && !Object.hasOwn(me.projects, holder))) return 'other';
      return user === me.user ? 'mine' : 'project';
    };
    const pages = new RowPages(loaderFor(arrangement, ownershipOf), () => redraw({}));
    let isDue = false;
    const refresh = (): void => {
      isDue = false;
      void pages.refresh();
    };
    const soon = (): void => {
      if (!isDue) setTimeout(refresh, REFRESH_DELAY_MS);
      isDue = true;
    };
    return { rows: pages, refreshSoon: soon };
  }, [JSON.stringify(arrangement), ownProjects]);
  useEvents(CALENDAR_CHANGES, refreshSoon);
  usePoll(refreshSoon);
  useEffect(() => connection.subscribe(() => connection.value === 'live' && refreshSoon()), [refreshSoon]);
  return rows;
}

interface DraftState {
  readonly draft: Draft;
  readonly stage: 'dragging' | 'idle' | 'submitted';
}

export interface LoadedTimeline {
  readonly timeline: TimelineState;
  readonly groups: Load<CalendarGroups>;
  readonly isSubmitted: boolean;
  showToday(): void;
}

/** Returns the bar that the URL names with `host` and `block`, once its row is loaded. */
function selectionIn(query: URLSearchParams, lines: Lines, rows: RowPages): Selection | undefined {
  const host = query.get('host');
  const offset = host === null ? undefined : rows.offsetOf(host);
  if (offset === undefined) return undefined;
  const [row, line] = [rows.at(offset), lines.lineOf(offset)];
  const bar = row?.bars.find(({ key }) => key === query.get('block'));
  return row && bar && line !== undefined ? { row, bar, line } : undefined;
}

/** Returns the time from which the user's leases count as theirs. It is rounded, so that a small pan keeps the rows. */
function sinceText({ start }: Period): string {
  return start < now() ? instantOf(Math.floor(start / DAY) * DAY) : 'now';
}

/** Builds the timeline's state from the URL, the server's data and the current draft. */
export function useTimeline(where: string, groupBy: string | undefined, widthPixels: number): LoadedTimeline {
  const { query } = useRoute();
  const { view, show, showToday } = useShownPeriod();
  const { isOpen, toggle } = useFolding();
  const arrangement = {
    where,
    groupBy,
    search: query.get('search')?.trim() || undefined,
    mineSince: query.has('mine') ? sinceText(view) : undefined,
  };
  const groups = useLoad(
    (signal) => client.calendar.groups(arrangement, { signal }),
    Object.values(arrangement),
    query.has('mine') ? CALENDAR_CHANGES : ['provider.*'],
  );
  const rows = useRows(arrangement);
  const sizes = groups.isLoading ? undefined : groups.data?.groups;
  const lines = useMemo(
    () => new Lines(sizes ?? [], groupBy !== undefined, isOpen),
    [sizes, groupBy, isOpen],
  );
  const [draftState, setDraftState] = useState<DraftState>();
  const cancelUnlessSubmitted = (): void =>
    setDraftState((last) => (last?.stage === 'submitted' ? last : undefined));
  // A draft refers to lines by number. After these changes the lines hold other rows, so it is cancelled.
  useEffect(cancelUnlessSubmitted, [rows, isOpen, JSON.stringify(sizes)]);
  const isEmptyDraft = (draft: Draft): boolean =>
    isUnchanged(draft) || (draft.kind === 'booking' && rowsOf(draft, { lines, rows }).length === 0);
  const timeline: TimelineState = {
    zone: useZone(),
    canBook: useSession().canBook,
    view,
    widthPixels,
    groupBy,
    lines,
    rows,
    selection: selectionIn(query, lines, rows),
    draft: draftState?.draft,
    isLocked: draftState !== undefined && draftState.stage !== 'idle',
    show,
    toggle,
    select(row, bar) {
      cancelUnlessSubmitted();
      setQuery({ host: row?.name, block: bar?.key });
    },
    setDraft: (draft, isLocked) => setDraftState(draft && { draft, stage: isLocked ? 'dragging' : 'idle' }),
    submitDraft: (draft) => setDraftState(isEmptyDraft(draft) ? undefined : { draft, stage: 'submitted' }),
  };
  return { timeline, groups, isSubmitted: draftState?.stage === 'submitted', showToday };
}
