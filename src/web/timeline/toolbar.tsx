// The timeline's toolbar: the visible period, the grouping and the filters.
import type { VNode } from 'preact';
import type { Label } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { Button } from '../components/button.tsx';
import { LabelFilter } from '../components/label-filter.tsx';
import { durationText } from '../format/time.ts';
import { setQuery, useRoute } from '../state/router.ts';
import { parseStart, UNGROUPED } from './data/url-state.ts';
import { lengthOf, shifted } from './geometry/viewport.ts';
import { ZOOMS, zoomTo } from './input/actions.ts';
import type { TimelineState } from './state.ts';

/** These URL parameters name a position among the rows, so a new filter or grouping clears them. */
const CLEARED_POSITION = { row: null, host: null, block: null };

interface ToolbarProps {
  readonly timeline: TimelineState;
  readonly labels: readonly Label[];
  readonly where: string;
  readonly onToday: () => void;
}

function PeriodControls({ timeline: { view, show, zone }, onToday }: ToolbarProps): VNode {
  const seconds = lengthOf(view);
  const lengths = [...new Set([...ZOOMS, seconds])].sort((a, b) => a - b);
  const goTo = (date: string): void => {
    // While a year is being typed, it passes through 0002, 0020 and 0202.
    const start = date >= '1970' ? parseStart(date, zone) : undefined;
    if (start !== undefined) show({ start, end: start + seconds });
  };
  return (
    <div class="timeline-period">
      <Button
        isSmall
        icon="left"
        aria-label="Show earlier"
        onClick={() => show(shifted(view, -Math.round(seconds / 2)))}
      />
      <Button isSmall onClick={onToday}>
        Today
      </Button>
      <Button
        isSmall
        icon="right"
        aria-label="Show later"
        onClick={() => show(shifted(view, Math.round(seconds / 2)))}
      />
      <input
        class="input"
        type="date"
        aria-label="First day"
        max="8999-12-31"
        value={zone.toInput(view.start).slice(0, 10)}
        onChange={(event) => goTo(event.currentTarget.value)}
      />
      <select
        class="input"
        aria-label="Length shown"
        value={formatDuration(seconds)}
        onChange={(event) => show(zoomTo(view, lengths[event.currentTarget.selectedIndex] ?? seconds))}
      >
        {lengths.map((length) => (
          <option key={length} value={formatDuration(length)}>
            {durationText(length)}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Narrows the rows to the hosts with a name, or to those on which the user has something. */
function HostFilters(): VNode {
  const { query } = useRoute();
  const isMine = query.has('mine');
  return (
    <>
      <input
        class="input"
        type="search"
        aria-label="Find a host"
        placeholder="Find a host"
        maxLength={BOUNDS.nameLength}
        value={query.get('search') ?? ''}
        onInput={(event) =>
          setQuery({ search: event.currentTarget.value, closed: null, open: null, ...CLEARED_POSITION })
        }
      />
      <button
        type="button"
        class="chip"
        aria-pressed={isMine}
        data-chosen={isMine || undefined}
        onClick={() => setQuery({ mine: isMine ? null : 1, ...CLEARED_POSITION }, 'push')}
      >
        <span>Only mine</span>
      </button>
    </>
  );
}

export function Toolbar(props: ToolbarProps): VNode {
  const { labels, where, timeline } = props;
  const keys = labels.filter(({ distinct }) => distinct < BOUNDS.calendarGroups).map(({ key }) => key);
  const choices = [...new Set([...keys, timeline.groupBy ?? []].flat())];
  return (
    <div class="timeline-toolbar">
      <PeriodControls {...props} />
      <div class="timeline-arrangement">
        <HostFilters />
        {choices.length > 0 && (
          <select
            class="input"
            aria-label="Group by"
            value={timeline.groupBy ?? UNGROUPED}
            onChange={(event) =>
              setQuery(
                { group: event.currentTarget.value, closed: null, open: null, ...CLEARED_POSITION },
                'push',
              )
            }
          >
            <option value={UNGROUPED}>No groups</option>
            {choices.map((key) => (
              <option key={key} value={key}>
                Group by {key}
              </option>
            ))}
          </select>
        )}
        <LabelFilter
          labels={labels}
          where={where}
          onChange={(changed) => setQuery({ where: changed, ...CLEARED_POSITION }, 'push')}
        />
      </div>
    </div>
  );
}
