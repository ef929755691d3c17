import type { VNode } from 'preact';
import type { Label } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { durationText } from '../format/time.ts';
import { Button } from '../parts/button.tsx';
import { LabelFilter } from '../parts/label-filter.tsx';
import { setQuery } from '../state/router.ts';
import { startIn, UNGROUPED } from './data/address.ts';
import { lengthOf, shifted } from './geometry/period.ts';
import { atLength, ZOOMS } from './input/actions.ts';
import type { Scene } from './scene.ts';

/** What names a place among the rows, and so means nothing once they are arranged otherwise. */
const NO_PLACE = { row: null, host: null, block: null };

interface ToolbarProps {
  readonly scene: Scene;
  readonly labels: readonly Label[];
  readonly where: string;
  readonly onToday: () => void;
}

function Period({ scene: { view, show, zone }, onToday }: ToolbarProps): VNode {
  const seconds = lengthOf(view);
  const lengths = [...new Set([...ZOOMS, seconds])].sort((a, b) => a - b);
  const goTo = (date: string): void => {
    // While a year is being typed, it passes through 0002, 0020 and 0202.
    const start = date >= '1970' ? startIn(date, zone) : undefined;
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
        onChange={(event) => show(atLength(view, lengths[event.currentTarget.selectedIndex] ?? seconds))}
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

export function Toolbar(props: ToolbarProps): VNode {
  const { labels, where, scene } = props;
  const keys = labels.filter(({ distinct }) => distinct < BOUNDS.calendarGroups).map(({ key }) => key);
  const choices = [...new Set([...keys, scene.groupBy ?? []].flat())];
  return (
    <div class="timeline-toolbar">
      <Period {...props} />
      <div class="timeline-arrangement">
        {choices.length > 0 && (
          <select
            class="input"
            aria-label="Group by"
            value={scene.groupBy ?? UNGROUPED}
            onChange={(event) =>
              setQuery({ group: event.currentTarget.value, closed: null, open: null, ...NO_PLACE }, 'push')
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
          onChange={(changed) => setQuery({ where: changed, ...NO_PLACE }, 'push')}
        />
      </div>
    </div>
  );
}
