import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Block, CalendarGroupsQuery } from '../../../client/index.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { connection, useEvents } from '../../state/live.ts';
import { useSession } from '../../state/session.ts';
import { type Row, rowOf } from '../geometry/pieces.ts';
import { CHANGES, usePolling } from './polling.ts';
import { type LoadPage, PAGE_ROWS, RowPages } from './row-pages.ts';

/** A burst of events is answered with one refresh. */
const GATHER_MS = 200;

function loaderFor(arrangement: CalendarGroupsQuery, isMine: (block: Block) => boolean): LoadPage {
  return async (offset, { start, end }) => {
    const range = { from: instantOf(start), to: instantOf(end) };
    const rows: Row[] = [];
    // The server ends a page of very busy rows early.
    for await (const row of client.calendar.providers.all({
      ...arrangement,
      ...range,
      order: 'natural',
      offset,
      limit: PAGE_ROWS,
    }))
      if (rows.push(rowOf(row, isMine)) === PAGE_ROWS) break;
    return rows;
  };
}

/** The rows of an arrangement, kept up to date. The component is drawn again when some arrive. */
export function useRows({ where, groupBy }: CalendarGroupsQuery): RowPages {
  const { me, project } = useSession();
  const [, redraw] = useState({});
  const ownProjects = JSON.stringify([project, ...Object.keys(me.projects)]);
  const { rows, refreshSoon } = useMemo(() => {
    const isMine = ({ project: holder }: Block): boolean =>
      holder !== undefined && (holder === project || Object.hasOwn(me.projects, holder));
    const pages = new RowPages(loaderFor({ where, groupBy }, isMine), () => redraw({}));
    let isDue = false;
    const refresh = (): void => {
      isDue = false;
      void pages.refresh();
    };
    const soon = (): void => {
      if (!isDue) setTimeout(refresh, GATHER_MS);
      isDue = true;
    };
    return { rows: pages, refreshSoon: soon };
  }, [where, groupBy, ownProjects]);
  useEvents(CHANGES, refreshSoon);
  usePolling(refreshSoon);
  useEffect(() => connection.subscribe(() => connection.value === 'live' && refreshSoon()), [refreshSoon]);
  return rows;
}
