import { useEffect, useMemo, useState } from 'preact/hooks';
import type { CalendarGroupsQuery } from '../../../client/index.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { CALENDAR_CHANGES, connection, useEvents } from '../../state/event-stream.ts';
import { usePoll } from '../../state/load.ts';
import { useSession } from '../../state/session.ts';
import { type OwnershipOf, type Row, rowOf } from '../geometry/bars.ts';
import { type LoadPage, PAGE_ROWS, RowPages } from './row-pages.ts';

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
      offset,
      limit: PAGE_ROWS,
    }))
      if (rows.push(rowOf(row, ownershipOf)) === PAGE_ROWS) break;
    return rows;
  };
}

/**
 * Loads the rows for a filter and a grouping, and keeps them up to date. The component renders again when
 * rows arrive.
 */
export function useRows({ where, groupBy }: CalendarGroupsQuery): RowPages {
  const { me, project } = useSession();
  const [, redraw] = useState({});
  const ownProjects = JSON.stringify([project, ...Object.keys(me.projects)]);
  const { rows, refreshSoon } = useMemo(() => {
    const ownershipOf: OwnershipOf = ({ project: holder, user }) => {
      if (holder === undefined || (holder !== project && !Object.hasOwn(me.projects, holder))) return 'other';
      return user === me.user ? 'mine' : 'project';
    };
    const pages = new RowPages(loaderFor({ where, groupBy }, ownershipOf), () => redraw({}));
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
  }, [where, groupBy, ownProjects]);
  useEvents(CALENDAR_CHANGES, refreshSoon);
  usePoll(refreshSoon);
  useEffect(() => connection.subscribe(() => connection.value === 'live' && refreshSoon()), [refreshSoon]);
  return rows;
}
